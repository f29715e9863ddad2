#include "ptpack/env/conda.h"
#include "ptpack/env/links.h"
#include "ptpack/env/secrets.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct pt_env *pt_env_open(struct pt_arena *arena, const char *path,
                           const struct pt_env_options *options, struct pt_error *err)
{
    const char *prefix = pt_real_path(arena, path);
    if (!prefix || !pt_is_conda_env(arena, prefix)) {
        pt_error_set(err, PT_FAILED, "%s is not a conda env", path);
        return NULL;
    }
    struct pt_env *env = pt_env_new(arena, prefix);
    struct pt_filters *filters = pt_filters_new(arena, options);
    pt_each(skipped, &options->skipped)
        pt_push(arena, &env->left_out, *skipped);
    if (!pt_conda_take(env, filters, env->top.root, NULL, err))
        return NULL;
    pt_cut_credentials_from_settings(env, env->top.root);
    pt_settle_links(env);
    const struct pt_file *python = pt_env_resolve(env, arena, "bin/python", NULL);
    env->python = python ? python->entry.path : NULL;
    pt_filters_warn_of_unused(filters);
    return env;
}
