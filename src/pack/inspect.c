#include "ptpack/pack/inspect.h"

#include "link_copies.h"
#include "ptpack/activation/activation.h"
#include "ptpack/env/manager.h"
#include "ptpack/format/layout.h"
#include "ptpack/relocate/prefix.h"
#include "ptpack/scan/scan.h"
#include "records.h"
#include "tcl_scripts.h"
#include "unpacker.h"

static bool scan(struct pt_inspection *inspection, const struct pt_inspect_options *options,
                 struct pt_error *err)
{
    struct pt_env *env = inspection->env;
    struct pt_manifest *manifest = &inspection->manifest;
    if (env->unpacked_from)
        manifest->policy = env->unpacked_from->policy;
    pt_manifest_add_policy(env->arena, manifest, options->relink.policy);
    struct pt_relink_options relink = options->relink;
    relink.policy = &manifest->policy;
    struct pt_activation_path path;
    if (!pt_variables_gather(env, &options->variables, &manifest->variables, err) ||
        !pt_scan_read(env, err) ||
        !pt_activation_path(env, &manifest->variables, "LD_LIBRARY_PATH", &path, err) ||
        !pt_activation_preloads(env, &manifest->variables, &env->preloads, err))
        return false;
    env->library_path = path.folders;
    relink.traces = pt_new(env->arena, struct pt_traces);
    if (!pt_traces_read(env, &options->traces, manifest->policy.allow_unloaded, relink.traces, err))
        return false;
    const struct pt_system *laptop = pt_system_open(env->arena, "/");
    inspection->relink = pt_relink_plan(env, laptop, &relink, err);
    if (!inspection->relink || !pt_observe_activation(env, &manifest->variables, err) ||
        !pt_scan_needs(env, laptop, &manifest->policy, &manifest->needs, err))
        return false;
    pt_scan_traced(env, relink.traces, &manifest->variables, &manifest->needs);
    manifest->needs.preloads = env->preloads;
    manifest->needs.library_path_appended = path.appended;
    manifest->needs.library_path_replaces = path.replaces;
    return true;
}

struct pt_inspection *pt_inspect(struct pt_arena *arena, const char *path,
                                 const struct pt_inspect_options *options, struct pt_error *err)
{
    struct pt_inspection *inspection = pt_new(arena, struct pt_inspection);
    inspection->export = options->export;
    inspection->env = pt_env_open(arena, path, &options->env, err);
    if (!inspection->env || !scan(inspection, options, err))
        return NULL;
    struct pt_manifest *manifest = &inspection->manifest;
    manifest->header.name = inspection->env->name;
    manifest->env_kind = inspection->env->kind;
    manifest->roots = inspection->env->roots;
    manifest->packages = inspection->env->packages;
    manifest->manager = pt_env_manager(inspection->env);
    return inspection;
}

bool pt_inspection_complete(struct pt_inspection *inspection, const char *scratch,
                            pt_entries *entries, struct pt_error *err)
{
    struct pt_env *env = inspection->env;
    struct pt_manifest *manifest = &inspection->manifest;
    if (!pt_relink_apply(inspection->relink, scratch, err) || !pt_carry_tcl_scripts(env, err) ||
        !pt_add_activation(env, &manifest->variables, err) ||
        !pt_unpacker_add(env, pt_unpacker_arch(manifest), err))
        return false;
    if (inspection->export.copies_links && !pt_copy_links(env, err))
        return false;
    if (!pt_hash_and_plan_records(env, &inspection->export, scratch, &manifest->header.placement,
                                  err))
        return false;
    if (env->files.count > PT_ENTRY_LIMIT)
        return pt_fail(err, PT_FAILED, "%s has %zu files, and a bundle holds at most %d",
                       env->prefix, env->files.count, PT_ENTRY_LIMIT);

    pt_each(root, &env->roots)
        (*root)->size = 0;
    *entries = (pt_entries){ 0 };
    pt_each(each, &env->files) {
        struct pt_file *file = *each;
        file->entry.package = file->package ? file->package->name : NULL;
        if (file->root && file->entry.type == PT_ENTRY_FILE)
            file->root->size += file->entry.size;
        pt_push(env->arena, entries, &file->entry);
    }
    manifest->roots = env->roots;
    manifest->header.entry_count = entries->count;
    manifest->header.size = pt_entries_size(entries);
    manifest->longest_prefix = pt_longest_prefix(entries);
    return true;
}
