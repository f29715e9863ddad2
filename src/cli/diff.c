/* ptpack diff: what changed between two bundles or envs. */
#include <stdio.h>

#include "commands.h"
#include "ptpack/activation/activation.h"
#include "ptpack/bundle/bundle.h"
#include "ptpack/report/difference.h"
#include "ptpack/report/report.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/stage.h"
#include "source.h"

enum {
    FILES_SHOWN = 20,
};

static const char marks[] = { [PT_ADDED] = '+', [PT_REMOVED] = '-', [PT_CHANGED] = '~' };

struct side {
    const char *path;
    bool is_env;
    struct pt_manifest manifest;
    struct pt_snapshot snapshot;
};

static bool read_bundle(const struct pt_args *args, struct side *side, pt_entries *entries,
                        struct pt_error *err)
{
    pt_auto(bundle) struct pt_bundle *bundle =
        pt_bundle_open(args->arena, side->path, args->trusted, err);
    if (!bundle || (args->trusted && !pt_bundle_verify(bundle, err)))
        return false;
    side->manifest = bundle->manifest;
    return pt_bundle_entries(bundle, entries, err);
}

/* As it would be packed, so that it compares equal to its own bundle. */
static bool read_env(const struct pt_args *args, struct side *side, pt_entries *entries,
                     struct pt_error *err)
{
    struct pt_arena *arena = args->arena;
    if (!pt_source_check_trust(args, side->path, err))
        return false;
    struct pt_inspect_options options = pt_source_options(args);
    pt_each(operand, &args->operands)
        if (pt_is_file(*operand))
            pt_push(arena, &options.env.skipped, pt_real_path(arena, *operand));
    struct pt_inspection *inspection = pt_inspect(arena, side->path, &options, err);
    if (!inspection)
        return false;
    pt_auto(stage) struct pt_stage *scratch =
        pt_stage_begin(pt_path_join(arena, pt_temp_folder(), "ptpack-diff"), err);
    if (!scratch || !pt_inspection_complete(inspection, pt_stage_path(scratch), entries, err))
        return false;
    side->manifest = inspection->manifest;
    return true;
}

static bool read_side(const struct pt_args *args, const char *path, struct side *side,
                      struct pt_error *err)
{
    *side = (struct side){ .path = path, .is_env = pt_is_folder(path) };
    pt_entries entries = { 0 };
    bool is_read =
        side->is_env ? read_env(args, side, &entries, err) : read_bundle(args, side, &entries, err);
    if (!is_read)
        return false;
    side->snapshot.packages = side->manifest.packages;
    side->snapshot.verdict = pt_report_new(args->arena, &side->manifest, NULL)->verdict;
    pt_each(entry, &entries)
        if ((*entry)->type != PT_ENTRY_FOLDER && !pt_is_own_path((*entry)->path))
            pt_push(args->arena, &side->snapshot.files, *entry);
    return true;
}

static json_t *side_to_json(const struct side *side)
{
    return json_pack("{so so sI sI}", "path", pt_json_text(side->path), "name",
                     pt_json_text(side->manifest.header.name), "files",
                     (json_int_t)side->snapshot.files.count, "bytes",
                     (json_int_t)pt_entries_size(&side->snapshot.files));
}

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
static void print_paths(const struct pt_args *args, const struct pt_difference *difference)
{
    struct pt_table changed_packages = { 0 };
    pt_each(change, &difference->packages)
        pt_table_put(args->arena, &changed_packages, pt_latest(change)->name, change);
    size_t shown = 0;
    pt_each(change, &difference->files) {
        const struct pt_entry *entry = pt_latest(change);
        bool follows = (entry->package && pt_table_get(&changed_packages, entry->package)) ||
                       (difference->packages.count && pt_path_below(entry->path, "conda-meta")) ||
                       pt_entry_is_bytecode(entry);
        if (!args->files && (follows || shown == FILES_SHOWN))
            continue;
        printf("  %c %s\n", marks[pt_change_of(change)], pt_printable(args->arena, entry->path));
        shown++;
    }
    if (shown < difference->files.count)
        printf("  --files lists %s%zu\n", shown ? "the other " : "all ",
               difference->files.count - shown);
}

static void print_files(const struct pt_args *args, const struct side sides[2],
                        const struct pt_difference *difference)
{
    struct pt_arena *arena = args->arena;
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
    print_paths(args, difference);
    if (with_prefix && !pt_equal(sides[0].manifest.roots.items[0]->source,
                                 sides[1].manifest.roots.items[0]->source))
        printf("  The envs' own paths differ, and %zu of the changed files hold%s them.\n",
               with_prefix, with_prefix == 1 ? "s" : "");
    printf("Size: %s -> %s\n", pt_human_size(arena, pt_entries_size(&sides[0].snapshot.files)),
           pt_human_size(arena, pt_entries_size(&sides[1].snapshot.files)));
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

static void print_text(const struct pt_args *args, const struct side sides[2],
                       const struct pt_difference *difference)
{
    if (pt_difference_is_empty(difference)) {
        printf("No difference in packages, files or floor.\n");
        return;
    }
    print_packages(args->arena, difference);
    print_files(args, sides, difference);
    print_values(args->arena, "Floor", &difference->floor);
    if (difference->variables.count)
        print_values(args->arena, "Variables", &difference->variables);
}

bool pt_command_diff(const struct pt_args *args, struct pt_error *err)
{
    struct side sides[2];
    for (size_t i = 0; i < PT_COUNT(sides); i++)
        if (!read_side(args, args->operands.items[i], &sides[i], err))
            return false;
    /* Variables belong to a packing: an env has none to compare unless --env names them. */
    bool with_variables = args->variables.count || (!sides[0].is_env && !sides[1].is_env);
    for (size_t i = 0; with_variables && i < PT_COUNT(sides); i++)
        sides[i].snapshot.variables = sides[i].manifest.variables;

    const struct pt_difference difference =
        pt_compare(args->arena, &sides[0].snapshot, &sides[1].snapshot);
    if (!args->json) {
        print_text(args, sides, &difference);
        return true;
    }
    pt_auto(json) json_t *json =
        json_pack("{so so}", "old", side_to_json(&sides[0]), "new", side_to_json(&sides[1]));
    json_object_update_new(json, pt_difference_to_json(&difference));
    pt_json_print(json);
    return true;
}
