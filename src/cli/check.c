#include "commands.h"
#include "ptpack/util/file.h"
#include "source.h"
#include "verdict.h"

static struct pt_manifest *read_bundle(const struct pt_args *args, const char *path,
                                       struct pt_error *err)
{
    if (args->vendor || args->carry_glibc || args->env.added.count || args->env.filters.count) {
        pt_error_set(err, PT_USAGE,
                     "--vendor, --carry-glibc, --add, --exclude and --include are for an env, "
                     "and %s is a file",
                     path);
        return NULL;
    }
    if (args->env.project || args->env.name) {
        pt_error_set(err, PT_USAGE, "--project and --as are for an env, and %s is a file", path);
        return NULL;
    }
    if (args->traces.count || args->variables.count) {
        pt_error_set(err, PT_USAGE, "--trace and --env are for an env, and %s is a file", path);
        return NULL;
    }
    struct pt_manifest *manifest = pt_checked_manifest(args, path, err);
    if (manifest && args->policy.allow_unloaded && !manifest->needs.traced.is_complete) {
        pt_error_set(err, PT_USAGE,
                     "--allow-unloaded: %s was not packed with --trace of a whole run", path);
        return NULL;
    }
    if (manifest)
        pt_manifest_add_policy(args->arena, manifest, &args->policy);
    return manifest;
}

static struct pt_manifest *read_env(const struct pt_args *args, const char *path,
                                    struct pt_error *err)
{
    if (!pt_source_check_trust(args, path, err))
        return NULL;
    const struct pt_inspect_options options = pt_source_options(args);
    struct pt_inspection *inspection = pt_inspect(args->arena, path, &options, err);
    return inspection ? &inspection->manifest : NULL;
}

bool pt_command_check(const struct pt_args *args, struct pt_error *err)
{
    args = pt_source_imply_project(args);
    struct pt_target *target;
    const char *path = pt_source_path(args, err);
    if (!path || !pt_target_choose(args->arena, &args->target, NULL, &target, err))
        return false;
    struct pt_manifest *manifest =
        pt_is_file(path) ? read_bundle(args, path, err) : read_env(args, path, err);
    if (!manifest)
        return false;
    if (manifest->target &&
        !pt_target_choose(args->arena, &args->target, manifest->target, &target, err))
        return false;
    return pt_deliver_verdict(args, pt_report_new(args->arena, manifest, target), err);
}
