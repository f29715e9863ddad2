#include "listing.h"

#include <string.h>

#include "ptpack/util/table.h"

enum {
    MOST_SYMBOLS = 6,
    SYMBOLS_WIDTH = 72, /* one C++ name can fill a line */
    MOST_PACKAGES = 8,
};

struct group {
    const char *title;
    const char *name;
    bool cannot_be_waived;
    bool is_outside; /* each of these findings has its own remedy, so none is left out */
    pt_finding_list findings;
};

typedef PT_VEC(struct group *) groups;

static bool is_outside_env(const struct pt_finding *finding)
{
    return finding->file ? *finding->file == '/' : pt_equal(finding->rule, "network-access");
}

static const char *title_of(struct pt_arena *arena, const struct pt_finding *finding)
{
    const struct pt_package *package = finding->package;
    if (is_outside_env(finding))
        return "Outside the env";
    if (!package)
        return finding->file ? "Files that no package owns" : "The env as a whole";
    return pt_format(arena, "%s %s (%s)", package->name, package->version,
                     pt_package_kind_name(package->kind));
}

static int compare_groups(const void *a, const void *b)
{
    const struct group *left = *(struct group *const *)a, *right = *(struct group *const *)b;
    if (left->cannot_be_waived != right->cannot_be_waived)
        return left->cannot_be_waived ? -1 : 1;
    if (left->is_outside != right->is_outside)
        return left->is_outside ? -1 : 1;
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
            group->is_outside = is_outside_env(*finding);
            group->name = (*finding)->package ? (*finding)->package->name : "(no package)";
            pt_table_put(arena, &by_title, title, group);
            pt_push(arena, &all, group);
        }
        group->cannot_be_waived |=
            (*finding)->severity == PT_SEVERITY_ERROR && !((*finding)->ways_out & PT_WAY_ALLOW);
        pt_push(arena, &group->findings, *finding);
    }
    pt_sort(&all, compare_groups);
    return all;
}

/* The first finding of each rule, and then others up to `most`. No two have the same message. */
static pt_finding_list choose_examples(struct pt_arena *arena, const pt_finding_list *findings,
                                       size_t most)
{
    pt_finding_list chosen = { 0 };
    pt_strings rules = { 0 }, messages = { 0 };
    pt_each(finding, findings) {
        if (pt_strings_contain(&rules, (*finding)->rule) ||
            pt_strings_contain(&messages, (*finding)->message))
            continue;
        pt_push(arena, &rules, (*finding)->rule);
        pt_push(arena, &messages, (*finding)->message);
        pt_push(arena, &chosen, *finding);
    }
    pt_each(finding, findings) {
        if (chosen.count >= most || pt_strings_contain(&messages, (*finding)->message))
            continue;
        pt_push(arena, &messages, (*finding)->message);
        pt_push(arena, &chosen, *finding);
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
    pt_strings shown = { 0 };
    size_t width = 0;
    pt_each(symbol, &finding->symbols) {
        if (shown.count == MOST_SYMBOLS || width >= SYMBOLS_WIDTH)
            break;
        pt_push(arena, &shown, *symbol);
        width += strlen(*symbol);
    }
    return pt_format(arena, "%s: %s%s", cause, pt_join(arena, &shown, ", "),
                     shown.count < finding->symbols.count ? ", ..." : "");
}

static void print_once(const struct pt_printer *printer, pt_strings *printed, const char *text)
{
    if (!text || pt_strings_contain(printed, text))
        return;
    pt_push(printer->arena, printed, text);
    pt_print_line(printer, 4, PT_STYLE_PLAIN, text);
}

static void list_group(const struct pt_printer *printer, const struct group *group,
                       const struct pt_listing *listing, bool is_shortened)
{
    struct pt_arena *arena = printer->arena;
    const pt_finding_list shown =
        is_shortened ? choose_examples(arena, &group->findings, listing->most_per_package)
                     : group->findings;
    pt_strings printed = { 0 };
    fputc('\n', printer->stream);
    pt_print_line(printer, 2, listing->style, group->title);
    for (size_t i = 0; i < shown.count; i++) {
        const struct pt_finding *finding = shown.items[i];
        pt_print_line(printer, 4, PT_STYLE_PLAIN, cause_of(arena, finding));
        /* What is printed of a file follows the last of its findings. */
        const struct pt_finding *next = i + 1 < shown.count ? shown.items[i + 1] : NULL;
        if (next && pt_equal(next->file, finding->file) && pt_equal(next->rule, finding->rule) &&
            pt_equal(next->detail, finding->detail) && pt_equal(next->remedy, finding->remedy))
            continue;
        if (finding->chain.count && finding->file)
            print_once(printer, &printed,
                       pt_format(arena, "Loaded through %s -> %s",
                                 pt_join(arena, &finding->chain, " -> "), finding->file));
        print_once(printer, &printed, finding->detail);
        print_once(printer, &printed, listing->shows_advice ? finding->remedy : NULL);
    }
    if (shown.count < group->findings.count)
        pt_print_line(printer, 4, PT_STYLE_PLAIN,
                      pt_format(arena, "... and %zu more", group->findings.count - shown.count));
}

static void list_names(const struct pt_printer *printer, const groups *all, size_t first)
{
    pt_auto(buffer) struct pt_buffer line = { 0 };
    fputc('\n', printer->stream);
    pt_print_line(printer, 2, PT_STYLE_BOLD,
                  pt_format(printer->arena,
                            "Likewise in %zu more package%s (--json lists everything)",
                            all->count - first, pt_plural(all->count - first)));
    for (size_t i = first; i < all->count; i++) {
        bool is_last = i + 1 == all->count;
        pt_buffer_printf(&line, "%s%s%s", line.size ? " " : "", all->items[i]->name,
                         is_last ? "" : ",");
        if (line.size > 76 || is_last) {
            pt_print_line(printer, 4, PT_STYLE_PLAIN, line.bytes);
            line.size = 0;
        }
    }
}

void pt_list_findings(const struct pt_printer *printer, const pt_finding_list *findings,
                      const struct pt_listing *listing)
{
    const groups all = group_by_package(printer->arena, findings);
    bool is_shortened = findings->count > listing->most_in_full;
    size_t shown = is_shortened ? PT_MIN(all.count, MOST_PACKAGES) : all.count;
    for (size_t i = 0; i < shown; i++)
        list_group(printer, all.items[i], listing, is_shortened && !all.items[i]->is_outside);
    if (shown < all.count)
        list_names(printer, &all, shown);
}
