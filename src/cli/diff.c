/* ptpack diff: what changed between two bundles or envs. */
#include "commands.h"
#include "ptpack/activation/activation.h"
#include "ptpack/bundle/bundle.h"
#include "ptpack/report/difference.h"
#include "ptpack/report/report.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/stage.h"
#include "repeat.h"
#include "source.h"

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
static bool read_env(const struct pt_args *args, const struct pt_placement *placement,
                     struct side *side, pt_entries *entries, struct pt_error *err)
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
    inspection->manifest.header.placement = *placement;
    pt_auto(stage) struct pt_stage *scratch =
        pt_stage_begin(pt_path_join(arena, pt_temp_folder(), "ptpack-diff"), err);
    if (!scratch || !pt_inspection_complete(inspection, pt_stage_path(scratch), entries, err))
        return false;
    side->manifest = inspection->manifest;
    return true;
}

static bool read_side(const struct pt_args *args, const char *path,
                      const struct pt_placement *placement, struct side *side, struct pt_error *err)
{
    *side = (struct side){ .path = path, .is_env = pt_is_folder(path) };
    pt_entries entries = { 0 };
    bool is_read = side->is_env ? read_env(args, placement, side, &entries, err)
                                : read_bundle(args, side, &entries, err);
    if (!is_read)
        return false;
    pt_each(root, &side->manifest.roots)
        if ((*root)->kind == PT_ROOT_ENV)
            side->snapshot.env_path = (*root)->source;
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

/* A bundle's own env is read as an update would read it. Else all that it leaves out looks new. */
static const struct pt_args *with_options_of(const struct pt_args *args, const struct side *bundle,
                                             const char *env)
{
    struct pt_arena *arena = args->arena;
    if (bundle->is_env || !bundle->manifest.options.count || !pt_is_folder(env) ||
        !pt_equal(pt_real_path(arena, env), pt_real_path(arena, bundle->snapshot.env_path)))
        return args;
    struct pt_args *copy = pt_new(arena, struct pt_args);
    *copy = *args;
    pt_repeat_reading(
        copy, &(struct pt_bundle){ .path = bundle->path, .manifest = bundle->manifest }, env);
    return copy;
}

bool pt_command_diff(const struct pt_args *args, struct pt_error *err)
{
    if (args->env.project && !pt_is_folder(args->operands.items[0]) &&
        !pt_is_folder(args->operands.items[1]))
        return pt_fail(err, PT_USAGE, "--project is for an env, and neither operand is one");
    struct side sides[2];
    /* The hashes in conda's records depend on --dest-prefix, so an env takes the bundle's. */
    size_t first =
        pt_is_folder(args->operands.items[0]) && !pt_is_folder(args->operands.items[1]) ? 1 : 0;
    size_t second = 1 - first;
    const struct pt_placement as_packed = { 0 };
    if (!read_side(args, args->operands.items[first], &as_packed, &sides[first], err))
        return false;
    args = with_options_of(args, &sides[first], args->operands.items[second]);
    if (!read_side(args, args->operands.items[second], &sides[first].manifest.header.placement,
                   &sides[second], err))
        return false;
    /* Variables belong to a packing: an env has none to compare unless --env names them. */
    bool with_variables = args->variables.count || (!sides[0].is_env && !sides[1].is_env);
    for (size_t i = 0; with_variables && i < PT_COUNT(sides); i++)
        sides[i].snapshot.variables = sides[i].manifest.variables;

    const struct pt_difference difference =
        pt_compare(args->arena, &sides[0].snapshot, &sides[1].snapshot);
    if (!args->json) {
        pt_difference_print(args->arena, &sides[0].snapshot, &sides[1].snapshot, &difference,
                            args->files);
        return true;
    }
    pt_auto(json) json_t *json =
        json_pack("{so so}", "old", side_to_json(&sides[0]), "new", side_to_json(&sides[1]));
    json_object_update_new(json, pt_difference_to_json(&difference));
    pt_json_print(json);
    return true;
}
