#include "match.h"

#include <ctype.h>
#include <string.h>

#include "spelling.h"

struct matching {
    const struct pt_matcher *matcher;
    const char *start;
    const char *end;
    struct pt_match *best;
};

/* What stands beside a match, decoded. */
struct context {
    char bytes[2 * PT_MATCH_CONTEXT];
    const char *start;
    const char *end;
};

static void read_context(enum pt_spelling spelling, const char *at, const char *end,
                         struct context *context)
{
    context->start = at;
    context->end = end;
    /* A plain path may well stand between escaped characters. */
    if (spelling == PT_SPELLING_PLAIN && !memchr(at, '\\', (size_t)(end - at)))
        return;
    if (spelling == PT_SPELLING_PLAIN)
        spelling = PT_SPELLING_JSON;
    char *to = context->bytes;
    while (at < end) {
        struct pt_character character;
        at = pt_spelling_decode(spelling, at, end, &character);
        to = mempcpy(to, character.bytes, character.size);
    }
    context->start = context->bytes;
    context->end = to;
}

static bool is_printable(char byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\n' || byte == '\r';
}

/* A single character beside a path may well be its length, or the next item's type. */
static bool starts_in_string(const struct context *before)
{
    const char *at = before->end;
    while (at > before->start && is_printable(at[-1]))
        at--;
    return before->end - at != 1 && (at == before->start || !at[-1]);
}

static void judge_string_end(const struct context *after, bool goes_on, struct pt_hit *hit)
{
    const char *at = after->start;
    while (at < after->end && is_printable(*at))
        at++;
    hit->is_before_nul = at < after->end && !*at;
    hit->is_in_string =
        at - after->start != 1 && (hit->is_before_nul || (at == after->end && goes_on));
}

/* After judge_end(). */
static void judge_start(const struct matching *matching, struct pt_match *match)
{
    size_t size = PT_MIN((size_t)(match->start - matching->start), PT_MATCH_CONTEXT);
    size -= size % pt_spelling_unit(match->hit.spelling);
    struct context before;
    read_context(match->hit.spelling, match->start - size, match->start, &before);
    match->hit.starts_path =
        pt_starts_path(before.start, before.end, match->hit.prefix->is_top_level);
    match->hit.is_in_string &= starts_in_string(&before);
}

static void judge_end(const struct matching *matching, struct pt_match *match)
{
    size_t size = PT_MIN((size_t)(matching->end - match->end), PT_MATCH_CONTEXT);
    struct context after;
    read_context(match->hit.spelling, match->end, match->end + size, &after);
    match->hit.ends_name = pt_ends_name(after.start, after.end);
    bool is_full_stop = after.end - after.start > 1 && *after.start == '.' &&
                        !isalnum((unsigned char)after.start[1]);
    match->hit.is_other_name = !match->hit.ends_name && after.start < after.end &&
                               (unsigned char)*after.start < 0x80 && *after.start != '%' &&
                               !is_full_stop;
    judge_string_end(&after, size == PT_MATCH_CONTEXT, &match->hit);
    match->hit.is_other_folder =
        !match->hit.ends_name && pt_continues_to_slash(after.start, after.end);
}

static bool follows_home(const struct matching *matching, const char *at)
{
    static const char *const names[] = { "~", "$HOME", "${HOME}", "$HOME\"", "${HOME}\"" };
    for (size_t i = 0; i < PT_COUNT(names); i++) {
        size_t size = strlen(names[i]);
        if ((size_t)(at - matching->start) >= size && memcmp(at - size, names[i], size) == 0)
            return true;
    }
    return false;
}

static void offer(const struct matching *matching, enum pt_spelling spelling,
                  const struct pt_old_prefix *prefix, const char *start, const char *end)
{
    if (prefix->is_below_home && !follows_home(matching, start))
        return;
    struct pt_match match = { { .prefix = prefix, .spelling = spelling }, start, end };
    judge_end(matching, &match);
    const struct pt_hit *best = &matching->best->hit;
    if (pt_prefix_wins(prefix, match.hit.ends_name, best->prefix, best->ends_name))
        *matching->best = match;
}

/* Returns the first byte that no prefix goes on with. */
static const char *try_plain(const struct matching *matching, const char *start)
{
    const struct pt_matcher_node *node = &matching->matcher->top;
    const char *at = start;
    while (at < matching->end && (node = pt_matcher_step(node, *at))) {
        at++;
        if (node->prefix)
            offer(matching, PT_SPELLING_PLAIN, node->prefix, start, at);
    }
    return at;
}

static const struct pt_matcher_node *step(const struct pt_matcher_node *node,
                                          enum pt_spelling spelling,
                                          const struct pt_character *character)
{
    /* In a URL's query, a plus sign is a space. */
    if (spelling == PT_SPELLING_ESCAPED && *character->bytes == '+' && !pt_matcher_step(node, '+'))
        return pt_matcher_step(node, ' ');
    for (size_t i = 0; node && i < character->size; i++)
        node = pt_matcher_step(node, character->bytes[i]);
    return node;
}

static void try_spelling(const struct matching *matching, enum pt_spelling spelling,
                         const char *start)
{
    const struct pt_matcher_node *node = &matching->matcher->top;
    for (const char *at = start; node && at < matching->end;) {
        struct pt_character character;
        at = pt_spelling_decode(spelling, at, matching->end, &character);
        node = step(node, spelling, &character);
        if (node && node->prefix)
            offer(matching, spelling, node->prefix, start, at);
    }
}

/* With // or /./ for a slash. */
static void try_untidy(const struct matching *matching, const char *start)
{
    const struct pt_matcher_node *node = &matching->matcher->top;
    const char *end = start + PT_MIN((size_t)(matching->end - start),
                                     matching->matcher->longest * PT_LONGEST_ESCAPE);
    for (const char *at = start; at < end && (node = pt_matcher_step(node, *at++));) {
        if (node->prefix)
            offer(matching, PT_SPELLING_ESCAPED, node->prefix, start, at);
        while (at[-1] == '/' && end - at > 1 && (*at == '/' || (*at == '.' && at[1] == '/')))
            at += *at == '/' ? 1 : 2;
    }
}

/* The other spellings are tried only where the bytes suggest them, which keeps the search fast. */
static void try_at_slash(const struct matching *matching, const char *slash)
{
    size_t before = (size_t)(slash - matching->start);
    if (before && slash[-1] == '\\') {
        try_spelling(matching, PT_SPELLING_JSON, slash - 1);
        /* With only its first slash escaped, it is a plain path after a backslash. */
        const struct pt_old_prefix *prefix = matching->best->hit.prefix;
        if (prefix && !prefix->is_top_level &&
            (size_t)(matching->best->end - slash) == prefix->size)
            matching->best->hit.prefix = NULL;
    }
    const char *stop = try_plain(matching, slash);
    if (stop == matching->end)
        return;
    if (stop > slash + 1 && stop[-1] == '/' && (*stop == '/' || *stop == '.'))
        try_untidy(matching, slash);
    if (*stop == '\\')
        try_spelling(matching, PT_SPELLING_JSON, slash);
    if (*stop == '\\' || *stop == '%' || *stop == '&' || *stop == '+')
        try_spelling(matching, PT_SPELLING_ESCAPED, slash);
    if ((unsigned char)*stop >= 0xa0)
        try_spelling(matching, PT_SPELLING_LATIN1, slash);
    if (stop == slash + 1 && !*stop) {
        try_spelling(matching, PT_SPELLING_UTF16_LE, slash);
        try_spelling(matching, PT_SPELLING_UTF32_LE, slash);
    }
    if (before && !slash[-1]) {
        try_spelling(matching, PT_SPELLING_UTF16_BE, slash - 1);
        if (before >= 3)
            try_spelling(matching, PT_SPELLING_UTF32_BE, slash - 3);
    }
}

/* %2F, \x2f or \u002f */
static void try_at_escape(const struct matching *matching, const char *at)
{
    if (matching->end - at < 3 || (at[1] != '2' && at[1] != 'x' && at[1] != 'u'))
        return;
    if (at[1] == 'u')
        try_spelling(matching, PT_SPELLING_JSON, at);
    try_spelling(matching, PT_SPELLING_ESCAPED, at);
}

bool pt_match_at(const struct pt_matcher *matcher, const char *start, const char *at,
                 const char *end, struct pt_match *match)
{
    const struct matching matching = { matcher, start, end, match };
    match->hit.prefix = NULL;
    if (*at == '/')
        try_at_slash(&matching, at);
    else
        try_at_escape(&matching, at);
    if (!match->hit.prefix)
        return false;
    judge_start(&matching, match);
    return true;
}
