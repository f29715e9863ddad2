#include "ptpack/relocate/matcher.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/util/path.h"

static struct pt_matcher_node *find_or_add(struct pt_arena *arena, struct pt_matcher *matcher,
                                           const char *text)
{
    struct pt_matcher_node *node = &matcher->top;
    for (const char *at = text; *at; at++) {
        struct pt_matcher_node **link = &node->child;
        while (*link && (*link)->byte != *at)
            link = &(*link)->sibling;
        if (!*link) {
            *link = pt_new(arena, struct pt_matcher_node);
            (*link)->byte = *at;
        }
        node = *link;
    }
    return node;
}

/* The prefix with this text, which is new unless there was one; NULL for a shared folder. */
static struct pt_old_prefix *add(struct pt_arena *arena, struct pt_matcher *matcher,
                                 const char *text, const char *place, enum pt_prefix_use use)
{
    if (*text != '/' || pt_equal(text, "/") || pt_equal(text, "/usr"))
        return NULL;
    struct pt_matcher_node *node = find_or_add(arena, matcher, text);
    if (node->prefix)
        return node->prefix;
    struct pt_old_prefix *prefix = pt_new(arena, struct pt_old_prefix);
    prefix->text = text;
    prefix->size = strlen(text);
    prefix->is_top_level = !strchr(text + 1, '/');
    prefix->use = use;
    pt_push(arena, &prefix->parts, "");
    pt_push(arena, &prefix->parts, *place ? pt_format(arena, "/%s", place) : "");
    matcher->longest = PT_MAX(matcher->longest, prefix->size);
    node->prefix = prefix;
    return prefix;
}

void pt_matcher_add(struct pt_arena *arena, struct pt_matcher *matcher, const char *text,
                    const char *place)
{
    add(arena, matcher, text, place, PT_PREFIX_REWRITTEN);
}

void pt_matcher_add_past_prefix(struct pt_arena *arena, struct pt_matcher *matcher,
                                const char *text)
{
    add(arena, matcher, text, "", PT_PREFIX_NAMED);
}

void pt_matcher_add_below_home(struct pt_arena *arena, struct pt_matcher *matcher,
                               const pt_roots *roots, const char *home)
{
    pt_each(root, roots) {
        pt_each(name, &(*root)->old_prefixes) {
            const char *below = pt_path_below(*name, home);
            const char *text = pt_format(arena, "/%s", below ? below : "");
            if (find_or_add(arena, matcher, text)->prefix)
                continue;
            struct pt_old_prefix *prefix = add(arena, matcher, text, "", PT_PREFIX_NAMED);
            if (prefix) {
                prefix->is_below_home = true;
                prefix->is_top_level = false;
            }
        }
    }
}

void pt_matcher_add_new(struct pt_arena *arena, struct pt_matcher *matcher, const char *text)
{
    struct pt_old_prefix *prefix = add(arena, matcher, text, "", PT_PREFIX_IGNORED);
    if (prefix && !*prefix->parts.items[1])
        prefix->use = PT_PREFIX_IGNORED;
}

void pt_matcher_add_roots(struct pt_arena *arena, struct pt_matcher *matcher, const pt_roots *roots)
{
    pt_each(root, roots)
        pt_each(text, &(*root)->old_prefixes)
            pt_matcher_add(arena, matcher, *text, (*root)->place);
}

void pt_matcher_add_state(struct pt_arena *arena, struct pt_matcher *matcher,
                          const struct pt_state *state, const pt_roots *roots)
{
    const struct pt_placement *placement;
    for (size_t i = 0; (placement = pt_state_placement(state, i)); i++) {
        if (placement->prefix)
            pt_matcher_add(arena, matcher, placement->prefix, "");
        else
            pt_matcher_add_roots(arena, matcher, roots);
    }
    pt_each(name, &state->other_names)
        pt_matcher_add(arena, matcher, *name, "");
}

const struct pt_old_prefix *pt_matcher_at(const struct pt_matcher *matcher, const char *at,
                                          const char *end)
{
    const struct pt_old_prefix *best = NULL;
    bool is_whole = false;
    const struct pt_matcher_node *node = &matcher->top;
    while (at < end && (node = pt_matcher_step(node, *at++))) {
        if (node->prefix && !node->prefix->is_below_home &&
            pt_prefix_wins(node->prefix, pt_ends_name(at, end), best, is_whole)) {
            best = node->prefix;
            is_whole = pt_ends_name(at, end);
        }
    }
    return best;
}

const struct pt_old_prefix *pt_matcher_above(const struct pt_matcher *matcher, const char *path)
{
    const struct pt_old_prefix *longest = NULL;
    const struct pt_matcher_node *node = &matcher->top;
    while (*path && (node = pt_matcher_step(node, *path++)))
        if (node->prefix && node->prefix->use != PT_PREFIX_NAMED && (!*path || *path == '/'))
            longest = node->prefix;
    return longest;
}

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool is_high(char byte)
{
    return (unsigned char)byte >= 0x80;
}

static bool is_name_byte(char byte)
{
    return is_high(byte) || isalnum((unsigned char)byte) || is_one_of(byte, "._-+~@%");
}

static bool has_at(const char *at, const char *end, const char *text)
{
    return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

/* Quotation marks, dashes, and Chinese and Japanese punctuation, in UTF-8. */
static bool is_wide_punctuation(const char *at, const char *end)
{
    return has_at(at, end, "\xe2\x80") || has_at(at, end, "\xe3\x80") || has_at(at, end, "，") ||
           has_at(at, end, "：") || has_at(at, end, "；") || has_at(at, end, "）");
}

bool pt_ends_name(const char *at, const char *end)
{
    /* A full stop may end a sentence. */
    if (at < end && *at == '.')
        return at + 1 == end || isspace((unsigned char)at[1]) || is_one_of(at[1], "\"'`)]}<>,;");
    return at == end || !is_name_byte(*at) || is_wide_punctuation(at, end);
}

bool pt_continues_to_slash(const char *at, const char *end)
{
    const char *name = at;
    while (at < end && at - name < PT_MATCH_CONTEXT - 1 && is_name_byte(*at))
        at++;
    return at > name && at < end && *at == '/';
}

/* The "32m" that ends a terminal's colour code, which a word may follow. */
static const char *skip_colour(char lead, const char *word, const char *end)
{
    const char *at = word;
    while (at < end && isdigit((unsigned char)*at))
        at++;
    return is_one_of(lead, "[;") && at < end && is_one_of(*at, "mK") ? at + 1 : word;
}

/* -I, -isystem, and the dash of ${NAME:-default} */
static bool is_option(const char *word, const char *end)
{
    for (const char *at = word; at < end; at++)
        if (*at != '-' && !isalpha((unsigned char)*at))
            return false;
    return *word == '-';
}

/* Whether a path may directly follow the word, before which stands `lead`. */
static bool may_precede_path(char lead, const char *word, const char *end, bool is_top_level)
{
    if (lead == '/')
        return false;
    /* In a string literal, \n, \t and \r are white space. */
    if (lead == '\\' && is_one_of(*word, "ntr"))
        word++;
    word = skip_colour(lead, word, end);
    if (word == end)
        return true;
    if (is_option(word, end) || (end - word == 1 && *word == '@'))
        return true;
    /* In GBK and Shift-JIS, a character's second byte may look like a letter. */
    if (!is_top_level && end - word > 1 && is_high(end[-2]) && end[-1] >= '@')
        return true;
    /* Chinese prose has no spaces, and a file may start with a byte order mark. */
    return is_high(end[-1]) &&
           (!is_top_level || (end - word == 3 && has_at(word, end, "\xef\xbb\xbf")));
}

bool pt_starts_path(const char *start, const char *at, bool is_top_level)
{
    if (at - start > PT_MATCH_CONTEXT)
        start = at - PT_MATCH_CONTEXT;
    const char *end = at;
    while (end > start && end[-1] == '/')
        end--;
    const char *word = end;
    while (word > start && is_name_byte(word[-1]))
        word--;
    if (at - word == PT_MATCH_CONTEXT)
        return false;
    char lead = '\n';
    if (word > start)
        lead = word[-1];
    if (word < end)
        return may_precede_path(lead, word, end, is_top_level);
    /* In file:///venv the path starts at the third slash; in http://venv there is none. */
    if (lead == ':')
        return at - end != 1;
    /* ${HOME}/venv and the like continue a path. */
    return !is_one_of(lead, "})*");
}
