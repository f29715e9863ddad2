/* What `ptpack diff` prints. */
#include <stdio.h>

#include "ptpack/report/difference.h"
#include "ptpack/util/path.h"
#include "ptpack/util/table.h"

enum {
    FILES_SHOWN = 20,
};

static const char marks[] = { [PT_ADDED] = '+', [PT_REMOVED] = '-', [PT_CHANGED] = '~' };

static const char *release_of(struct pt_arena *arena, const struct pt_package *package,
                              bool with_build)
{
    const char *release = package->version;
    if (with_build && package->build)
        release = pt_format(arena, "%s %s", release, package->build);
    if (package->editable)
        release = pt_format(arena, "%s editable", release);
    return release;
}

static void print_packages(struct pt_arena *arena, const struct pt_difference *difference)
{
    size_t counts[PT_CHANGE_KINDS] = { 0 };
    pt_each(change, &difference->packages)
        counts[pt_change_of(change)]++;
    printf("Packages: %zu added, %zu removed, %zu changed\n", counts[PT_ADDED], counts[PT_REMOVED],
           counts[PT_CHANGED]);
    pt_each(change, &difference->packages) {
        const struct pt_package *package = pt_latest(change);
        enum pt_change kind = pt_change_of(change);
        bool rebuilt = kind == PT_CHANGED && pt_equal(change->before->version, package->version);
        const char *release = release_of(arena, package, rebuilt);
        if (kind == PT_CHANGED)
            release =
                pt_format(arena, "%s -> %s", release_of(arena, change->before, rebuilt), release);
        printf("  %c %s %s (%s)\n", marks[kind], pt_printable(arena, package->name),
               pt_printable(arena, release), pt_package_kind_name(package->kind));
    }
}

/* Without --files, only those that do not follow from other changes. */
static void print_paths(struct pt_arena *arena, const struct pt_difference *difference,
                        bool lists_all_files)
{
    struct pt_table changed_packages = { 0 };
    pt_each(change, &difference->packages)
        pt_table_put(arena, &changed_packages, pt_latest(change)->name, change);
    size_t shown = 0;
    pt_each(change, &difference->files) {
        const struct pt_entry *entry = pt_latest(change);
        bool follows = (entry->package && pt_table_get(&changed_packages, entry->package)) ||
                       (difference->packages.count && pt_path_below(entry->path, "conda-meta")) ||
                       pt_entry_is_bytecode(entry);
        if (!lists_all_files && (follows || shown == FILES_SHOWN))
            continue;
        printf("  %c %s\n", marks[pt_change_of(change)], pt_printable(arena, entry->path));
        shown++;
    }
    if (shown < difference->files.count)
        printf("  --files lists %s%zu\n", shown ? "the other " : "all ",
               difference->files.count - shown);
}

static void print_files(struct pt_arena *arena, const struct pt_snapshot *before,
                        const struct pt_snapshot *after, const struct pt_difference *difference,
                        bool lists_all_files)
{
    size_t counts[PT_CHANGE_KINDS] = { 0 }, with_prefix = 0;
    pt_each(change, &difference->files) {
        counts[pt_change_of(change)]++;
        with_prefix += pt_change_of(change) == PT_CHANGED && change->after->records.count;
    }
    printf("Files:");
    for (enum pt_change kind = PT_ADDED; kind < PT_CHANGE_KINDS; kind++)
        printf("%s %zu %s (%s)", kind == PT_ADDED ? "" : ",", counts[kind], pt_change_name(kind),
               pt_human_size(arena, pt_difference_bytes(difference, kind)));
    printf("\n");
    print_paths(arena, difference, lists_all_files);
    if (with_prefix && !pt_equal(before->env_path, after->env_path))
        printf("  The envs' own paths differ, and %zu of the changed files hold%s them.\n",
               with_prefix, with_prefix == 1 ? "s" : "");
    printf("Size: %s -> %s\n", pt_human_size(arena, pt_entries_size(&before->files)),
           pt_human_size(arena, pt_entries_size(&after->files)));
}

static void print_values(struct pt_arena *arena, const char *title, const pt_value_changes *values)
{
    printf("%s:%s\n", title, values->count ? "" : " unchanged");
    pt_each(value, values) {
        const char *line =
            pt_format(arena, "%s %s -> %s", value->key, value->before ? value->before : "none",
                      value->after ? value->after : "none");
        pt_strings set_by = value->set_by;
        set_by.count = PT_MIN(set_by.count, 5);
        if (set_by.count)
            line = pt_format(arena, "%s, set by %s%s", line, pt_join(arena, &set_by, ", "),
                             set_by.count < value->set_by.count ? " and others" : "");
        printf("  %s\n", pt_printable(arena, line));
    }
}

void pt_difference_print(struct pt_arena *arena, const struct pt_snapshot *before,
                         const struct pt_snapshot *after, const struct pt_difference *difference,
                         bool lists_all_files)
{
    if (pt_difference_is_empty(difference)) {
        printf("No difference in packages, files or floor.\n");
        return;
    }
    print_packages(arena, difference);
    print_files(arena, before, after, difference, lists_all_files);
    print_values(arena, "Floor", &difference->floor);
    if (difference->variables.count)
        print_values(arena, "Variables", &difference->variables);
}
