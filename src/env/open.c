/* From a path to an env with all its roots. */
#include <string.h>

#include "added.h"
#include "aliases.h"
#include "base_libraries.h"
#include "base_python.h"
#include "conda.h"
#include "credentials.h"
#include "editable.h"
#include "links.h"
#include "other_system.h"
#include "own_files.h"
#include "pixi_activation.h"
#include "project_needs.h"
#include "ptpack/env/content.h"
#include "ptpack/env/glance.h"
#include "ptpack/format/module.h"
#include "ptpack/locate/detect.h"
#include "ptpack/locate/locate.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "r_library.h"
#include "repack.h"
#include "secrets.h"
#include "user_site.h"
#include "walk.h"

static bool fail_no_env(struct pt_arena *arena, const char *path, struct pt_error *err)
{
    pt_error_set(err, PT_FAILED,
                 "%s is not a conda env or a venv: it has no conda-meta/ and no pyvenv.cfg", path);
    if (pt_is_file(pt_path_join(arena, path, "bin/activate_this.py")))
        return pt_hint(err, "A virtualenv older than version 20 made it; make it anew with venv.");
    if (pt_has_project_env(arena, path))
        return pt_hint(err, "To pack it with the env that it holds: --project %s",
                       pt_shell_quote(arena, path));
    pt_strings names = pt_list_folder(arena, AT_FDCWD, path);
    pt_each(name, &names) {
        const char *inner = pt_path_join(arena, path, *name);
        if (pt_is_venv(arena, inner) || pt_is_conda_env(arena, inner))
            return pt_hint(err, "Did you mean %s?", pt_shell_quote(arena, inner));
    }
    return false;
}

static bool fail_to_open(struct pt_arena *arena, const char *path, struct pt_error *err)
{
    pt_error_set_errno(err, "cannot open the env %s", path);
    struct pt_error ignored;
    if (pt_locate_named_env(arena, path, &ignored))
        return pt_hint(err, "For the conda env of that name, use -n %s",
                       pt_shell_quote(arena, path));
    return false;
}

static struct pt_env *begin(struct pt_arena *arena, const char *path, const char *project,
                            struct pt_error *err)
{
    const char *prefix = pt_real_path(arena, path);
    pt_auto(fd) int folder = prefix ? open(prefix, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0) {
        fail_to_open(arena, path, err);
        return NULL;
    }
    struct pt_env *env = pt_env_new(arena, prefix);
    env->kind = pt_is_venv(arena, prefix) ? PT_ENV_VENV : PT_ENV_CONDA;
    struct stat mark;
    if (fstatat(folder, env->kind == PT_ENV_VENV ? "pyvenv.cfg" : "conda-meta/", &mark, 0) < 0) {
        fail_no_env(arena, path, err);
        return NULL;
    }
    env->top.entry.mtime = mark.st_mtime;
    env->other_system = pt_find_other_system(arena, prefix);
    const char *spelled = pt_absolute_path(arena, path);
    env->name = pt_default_name(arena, path, project);
    pt_add_own_names(env, env->top.root);
    pt_add_alias(env, env->top.root, spelled);
    return env;
}

static bool take_own_files(struct pt_env *env, struct pt_filters *filters, struct pt_error *err)
{
    struct pt_env_walk walk = { env->top.root, env->prefix, "", .filters = filters };
    return pt_is_conda_env(env->arena, env->prefix)
               ? pt_conda_take(env, filters, env->top.root, NULL, err)
               : pt_env_walk(env, &walk, err);
}

static struct pt_root *carried_base(const struct pt_env *env)
{
    pt_each(root, &env->roots)
        if ((*root)->kind == PT_ROOT_BASE_PYTHON)
            return *root;
    return NULL;
}

static bool take_base(struct pt_env *env, struct pt_filters *filters, struct pt_dists *dists,
                      struct pt_error *err)
{
    if (!carried_base(env) && !pt_take_base_python(env, filters, err))
        return false;
    struct pt_root *base = carried_base(env);
    if (!base)
        return true;
    if (pt_venv_sees_base_packages(env->arena, env->prefix))
        pt_dists_read(env, base, dists);
    if (base->old_prefixes.count)
        pt_find_aliases(env, base);
    pt_cut_credentials_from_settings(env, base);
    return true;
}

static bool complete_base(struct pt_env *env, struct pt_filters *filters, struct pt_error *err)
{
    struct pt_root *base = carried_base(env);
    if (!base || !pt_is_conda_env(env->arena, base->source) ||
        pt_path_below(base->source, env->prefix) ||
        pt_venv_sees_base_packages(env->arena, env->prefix))
        return true;
    return pt_take_base_libraries(env, filters, base, err);
}

/* The project is a root before the others are, so that what lies within another travels once. */
static bool take_code(struct pt_env *env, struct pt_filters *filters,
                      const struct pt_env_options *options, struct pt_dists *dists,
                      struct pt_table *included_trees, struct pt_error *err)
{
    struct pt_project project = { .env = env, .filters = filters };
    if (!pt_project_begin(&project, options->project, err) ||
        !pt_take_added(env, filters, &options->added, err) || !pt_project_walk(&project, err))
        return false;
    pt_site_paths site_paths = pt_find_site_paths(env, dists);
    if (!pt_project_take_needs(&project, &site_paths, err) ||
        !pt_take_editables(env, filters, &site_paths, included_trees, err) ||
        !pt_take_pixi_activation(&project, err))
        return false;
    if (project.needed.count)
        pt_note("taking what the env needs, though git ignores it: %s",
                pt_name_some(env->arena, &project.needed));
    return true;
}

/* Each step may ask what the roots before it hold. */
static bool take_roots(struct pt_env *env, const struct pt_env_options *options,
                       struct pt_error *err)
{
    struct pt_filters *filters = pt_filters_new(env->arena, options);
    struct pt_dists dists = { 0 };
    struct pt_table included_trees = { 0 };
    if (!pt_repack_read_metadata(env, err) || !take_own_files(env, filters, err) ||
        !pt_repack_take_roots(env, filters, err))
        return false;
    pt_dists_read(env, env->top.root, &dists);
    /* It will be refused, and its base and source trees are on that system. */
    if (env->other_system)
        return true;
    if (env->kind == PT_ENV_VENV && !take_base(env, filters, &dists, err))
        return false;
    pt_find_aliases(env, env->top.root);
    if (!take_code(env, filters, options, &dists, &included_trees, err) ||
        !complete_base(env, filters, err))
        return false;
    pt_fix_links(env);
    if (!pt_leave_out_own_files(env, filters, options, err))
        return false;
    pt_warn_of_large_editables(env);
    pt_warn_of_secrets(env, &included_trees);
    pt_observe_user_site(env, &dists);
    pt_observe_r_libraries(env);
    pt_filters_warn_of_unused(filters);
    return true;
}

static const char *find_python(const struct pt_env *env)
{
    const struct pt_file *file = pt_env_resolve(env, env->arena, "bin/python", NULL);
    if (!file)
        file = pt_env_resolve(env, env->arena, "bin/python3", NULL);
    return file && file->entry.type == PT_ENTRY_FILE ? file->entry.path : NULL;
}

struct pt_env *pt_env_open(struct pt_arena *arena, const char *path,
                           const struct pt_env_options *options, struct pt_error *err)
{
    struct pt_env *env = begin(arena, path, options->project, err);
    if (!env)
        return NULL;
    env->name = options->name ?: env->name;
    if (!take_roots(env, options, err))
        return NULL;
    pt_cut_credentials_from_settings(env, env->top.root);
    env->python = find_python(env);
    return env;
}

struct pt_env *pt_env_open_for_activation(struct pt_arena *arena, const char *path,
                                          const char *project, struct pt_error *err)
{
    static const char *const places[] = { "etc/conda/env_vars.d", "conda-meta/state",
                                          "bin/activate", "bin/activate.venv",
                                          PT_PIXI_SCRIPT_PATH };
    struct pt_env *env = begin(arena, path, project, err);
    if (!env || !pt_repack_read_metadata(env, err) ||
        !pt_project_begin(&(struct pt_project){ .env = env }, project, err))
        return NULL;
    pt_put_pixi_activation(env);
    for (size_t i = 0; i < PT_COUNT(places); i++) {
        const char *source = pt_path_join(arena, env->prefix, places[i]);
        if (pt_is_file(source) && !pt_env_put_file(env, env->top.root, places[i], source, err))
            return NULL;
        if (pt_is_folder(source) && !pt_env_put_tree(env, env->top.root, places[i], source, err))
            return NULL;
    }
    /* What a symlink leads to is not among these few files. */
    pt_each(file, &env->files)
        if ((*file)->entry.type == PT_ENTRY_SYMLINK && (*file)->source)
            pt_file_follow(arena, *file);
    return env;
}
