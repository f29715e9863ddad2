#include "listing.h"

#include <string.h>

#include "ptpack/util/table.h"

enum {
    MOST_SYMBOLS = 6,
    SYMBOLS_WIDTH = 72, /* one C++ name can fill a line */
    SAMPLED_PACKAGES = 8,
};

struct group {
    const char *title;
    const char *name;
    bool is_vital;
    pt_finding_list findings;
};

typedef PT_VEC(struct group *) groups;

void pt_page_line(const struct pt_page *page, int indent, enum pt_style style, const char *text)
{
    static const char *const codes[] = {
        [PT_STYLE_BOLD] = "\033[1m",
        [PT_STYLE_RED] = "\033[1;31m",
        [PT_STYLE_YELLOW] = "\033[1;33m",
        [PT_STYLE_GREEN] = "\033[1;32m",
    };
    bool is_styled = page->has_colour && style != PT_STYLE_PLAIN;
    fprintf(page->stream, "%*s%s%s%s\n", indent, "", is_styled ? codes[style] : "",
            pt_printable(page->arena, text), is_styled ? "\033[0m" : "");
}

const char *pt_first_few(struct pt_arena *arena, const pt_strings *texts, size_t most)
{
    if (texts->count <= most + 1)
        return pt_join(arena, texts, ", ");
    const pt_strings first = { texts->items, most, most };
    return pt_format(arena, "%s and %zu more", pt_join(arena, &first, ", "), texts->count - most);
}

static const char *title_of(struct pt_arena *arena, const struct pt_finding *finding)
{
    const struct pt_package *package = finding->package;
    if (!package)
        return finding->file ? "Files that no package owns" : "The env as a whole";
    return pt_format(arena, "%s %s (%s)", package->name, package->version,
                     pt_package_kind_name(package->kind));
}

static int compare_groups(const void *a, const void *b)
{
    const struct group *left = *(struct group *const *)a, *right = *(struct group *const *)b;
    if (left->is_vital != right->is_vital)
        return left->is_vital ? -1 : 1;
    return strcmp(left->title, right->title);
}

static groups group_by_package(struct pt_arena *arena, const pt_finding_list *findings)
{
    groups all = { 0 };
    struct pt_table by_title = { 0 };
    pt_each(finding, findings) {
        const char *title = title_of(arena, *finding);
        struct group *group = pt_table_get(&by_title, title);
        if (!group) {
            group = pt_new(arena, struct group);
            group->title = title;
            group->name = (*finding)->package ? (*finding)->package->name : "(no package)";
            pt_table_put(arena, &by_title, title, group);
            pt_push(arena, &all, group);
        }
        group->is_vital |=
            (*finding)->severity == PT_SEVERITY_ERROR && !((*finding)->ways_out & PT_WAY_ALLOW);
        pt_push(arena, &group->findings, *finding);
    }
    pt_sort(&all, compare_groups);
    return all;
}

/* A finding of each rule, then one of each message, as far as there is room. */
static pt_finding_list sample(struct pt_arena *arena, const pt_finding_list *findings, size_t most)
{
    pt_finding_list chosen = { 0 };
    pt_strings rules = { 0 }, messages = { 0 };
    for (int pass = 0; pass < 2; pass++) {
        pt_each(finding, findings) {
            bool is_wanted =
                pass ? chosen.count < most : !pt_strings_contain(&rules, (*finding)->rule);
            if (!is_wanted || pt_strings_contain(&messages, (*finding)->message))
                continue;
            pt_strings_add(arena, &rules, (*finding)->rule);
            pt_push(arena, &messages, (*finding)->message);
            pt_push(arena, &chosen, *finding);
        }
    }
    return chosen;
}

static const char *cause_of(struct pt_arena *arena, const struct pt_finding *finding)
{
    const char *cause = finding->file ? pt_format(arena, "%s %s", finding->file, finding->message)
                                      : finding->message;
    if (!finding->symbols.count)
        return cause;
    /* No count of the rest, as a rule may have kept only the first few. */
    pt_strings shown = finding->symbols;
    size_t width = 0;
    for (shown.count = 0;
         shown.count < PT_MIN(finding->symbols.count, MOST_SYMBOLS) && width < SYMBOLS_WIDTH;)
        width += strlen(shown.items[shown.count++]);
    return pt_format(arena, "%s: %s%s", cause, pt_join(arena, &shown, ", "),
                     shown.count < finding->symbols.count ? ", ..." : "");
}

static void say_once(const struct pt_page *page, pt_strings *said, const char *text)
{
    if (!text || pt_strings_contain(said, text))
        return;
    pt_push(page->arena, said, text);
    pt_page_line(page, 4, PT_STYLE_PLAIN, text);
}

static void list_group(const struct pt_page *page, const struct group *group,
                       const struct pt_listing *listing, bool is_sampled)
{
    struct pt_arena *arena = page->arena;
    const pt_finding_list shown =
        is_sampled ? sample(arena, &group->findings, listing->sampled) : group->findings;
    pt_strings said = { 0 };
    fputc('\n', page->stream);
    pt_page_line(page, 2, listing->style, group->title);
    for (size_t i = 0; i < shown.count; i++) {
        const struct pt_finding *finding = shown.items[i];
        pt_page_line(page, 4, PT_STYLE_PLAIN, cause_of(arena, finding));
        /* What is said of a file follows the last of its findings. */
        const struct pt_finding *next = i + 1 < shown.count ? shown.items[i + 1] : NULL;
        if (next && pt_equal(next->file, finding->file) && pt_equal(next->rule, finding->rule) &&
            pt_equal(next->detail, finding->detail) && pt_equal(next->remedy, finding->remedy))
            continue;
        if (finding->chain.count && finding->file)
            say_once(page, &said,
                     pt_format(arena, "Loaded through %s -> %s",
                               pt_join(arena, &finding->chain, " -> "), finding->file));
        say_once(page, &said, finding->detail);
        say_once(page, &said, listing->shows_advice ? finding->remedy : NULL);
    }
    if (shown.count < group->findings.count)
        pt_page_line(page, 4, PT_STYLE_PLAIN,
                     pt_format(arena, "... and %zu more", group->findings.count - shown.count));
}

static void list_names(const struct pt_page *page, const groups *all, size_t first)
{
    pt_auto(buffer) struct pt_buffer line = { 0 };
    fputc('\n', page->stream);
    pt_page_line(page, 2, PT_STYLE_BOLD,
                 pt_format(page->arena, "Likewise in %zu more package%s (--json lists everything)",
                           all->count - first, pt_plural(all->count - first)));
    for (size_t i = first; i < all->count; i++) {
        bool is_last = i + 1 == all->count;
        pt_buffer_printf(&line, "%s%s%s", line.size ? " " : "", all->items[i]->name,
                         is_last ? "" : ",");
        if (line.size > 76 || is_last) {
            pt_page_line(page, 4, PT_STYLE_PLAIN, line.bytes);
            line.size = 0;
        }
    }
}

void pt_list_findings(const struct pt_page *page, const pt_finding_list *findings,
                      const struct pt_listing *listing)
{
    const groups all = group_by_package(page->arena, findings);
    bool is_sampled = findings->count > listing->room;
    size_t shown = is_sampled ? PT_MIN(all.count, SAMPLED_PACKAGES) : all.count;
    for (size_t i = 0; i < shown; i++)
        list_group(page, all.items[i], listing, is_sampled);
    if (shown < all.count)
        list_names(page, &all, shown);
}
