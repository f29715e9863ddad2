#include "base_python.h"

#include <string.h>

#include "aliases.h"
#include "conda.h"
#include "dists.h"
#include "metadata.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "python_data.h"
#include "walk.h"

struct base_copy {
    struct pt_env *env;
    struct pt_filters *filters;
    struct pt_root *root;
    struct pt_base_python base;
    bool with_packages;
};

/* Takes what `folder` holds that matches `glob`, unless the folder is another's second name. */
static bool take_matching(const struct base_copy *copy, const char *folder, const char *glob,
                          struct pt_error *err)
{
    struct pt_arena *arena = copy->env->arena;
    struct pt_root *root = copy->root;
    const char *source = pt_path_join(arena, root->source, folder);
    if (!pt_equal(pt_real_path(arena, source), source))
        return true;
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    pt_strings names = pt_list_folder(scratch, AT_FDCWD, source);
    pt_each(name, &names) {
        if (!pt_glob_match(glob, *name))
            continue;
        struct pt_env_walk walk = {
            .root = root,
            .source = pt_path_join(scratch, source, *name),
            .place = pt_format(scratch, "%s/%s/%s", root->place, folder, *name),
            .filters = copy->filters,
        };
        if (!pt_env_walk(copy->env, &walk, err))
            return false;
    }
    return true;
}

/* Debian keeps libpython and pyconfig.h in a folder named for the architecture. */
static const char *multiarch_name(const struct base_copy *copy)
{
    struct pt_arena *arena = copy->env->arena;
    const char *stdlib = pt_format(arena, "%s/lib/%s", copy->root->source, copy->base.stdlib);
    pt_strings names = pt_list_folder(arena, AT_FDCWD, stdlib);
    pt_each(name, &names)
        if (pt_glob_match("config-*-*-linux-*", *name))
            return strchr(*name + strlen("config-"), '-') + 1;
    return "none";
}

static bool take_system_files(const struct base_copy *copy, struct pt_error *err)
{
    struct pt_arena *arena = copy->env->arena;
    const char *stdlib = copy->base.stdlib, *multiarch = multiarch_name(copy);
    const char *program = pt_path_below(copy->base.program, copy->root->source);
    const char *library = pt_format(arena, "lib%s.so*", stdlib);
    const char *old_library = pt_format(arena, "lib%sm.so*", stdlib);
    const char *library_folder = pt_path_join(arena, "lib", multiarch);
    const char *const parts[][2] = {
        { pt_path_parent(arena, program), pt_path_name(program) },
        { "lib", stdlib },
        { "lib64", stdlib },
        { "lib", library },
        { "lib64", library },
        { library_folder, library },
        { "lib", old_library },
        { "lib64", old_library },
        { library_folder, old_library },
        { "include", stdlib },
        { "include", pt_format(arena, "%sm", stdlib) },
        { "share", "python-wheels" },
    };
    for (size_t i = 0; i < PT_COUNT(parts); i++)
        if (!take_matching(copy, parts[i][0], parts[i][1], err))
            return false;
    /* Debian's own pyconfig.h only includes this one, from a folder that compilers search. */
    const char *header =
        pt_format(arena, "%s/include/%s/%s/pyconfig.h", copy->root->source, multiarch, stdlib);
    const char *place = pt_format(arena, "%s/include/%s/pyconfig.h", copy->root->place, stdlib);
    return !pt_is_file(header) || !pt_env_find(copy->env, place) ||
           pt_env_put_file(copy->env, copy->root, place, header, err);
}

static bool take_system_python(const struct base_copy *copy, struct pt_error *err)
{
    struct pt_env *env = copy->env;
    const char *stdlib = copy->base.stdlib;
    if (copy->with_packages)
        return take_system_files(copy, err) &&
               take_matching(copy, "lib/python3", "dist-packages", err) &&
               take_matching(copy, pt_path_join(env->arena, "local/lib", stdlib), "*-packages",
                             err);
    pt_env_leave_out(env, copy->filters, copy->root,
                     pt_format(env->arena, "lib/%s/site-packages", stdlib));
    pt_env_leave_out(env, copy->filters, copy->root,
                     pt_format(env->arena, "lib64/%s/site-packages", stdlib));
    return take_system_files(copy, err);
}

static void leave_out_script(const struct base_copy *copy, const char *path)
{
    const char *below = pt_path_below(path, copy->root->source);
    if (below && *below && !pt_equal(pt_real_path(copy->env->arena, path), copy->base.program))
        pt_env_leave_out(copy->env, copy->filters, copy->root, below);
}

/* The scripts and data of its packages would be of no use without them. */
static void leave_out_site(const struct base_copy *copy, const char *site)
{
    struct pt_arena *arena = copy->env->arena;
    if (!pt_env_leave_out(copy->env, copy->filters, copy->root, site))
        return;
    const char *folder = pt_path_join(arena, copy->root->source, site);
    const char *bin = pt_path_join(arena, copy->root->source, "bin");
    pt_strings names = pt_list_folder(arena, AT_FDCWD, folder);
    pt_each(name, &names) {
        if (!pt_is_dist_name(*name))
            continue;
        pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
        pt_strings paths =
            pt_dist_files_elsewhere(scratch, pt_path_join(scratch, folder, *name), bin);
        pt_each(path, &paths)
            if (!pt_is_folder(*path))
                leave_out_script(copy, *path);
    }
}

/* pyenv links pip to pip3.12. */
static void leave_out_links_to_scripts(const struct base_copy *copy)
{
    struct pt_arena *arena = copy->env->arena;
    const char *bin = pt_path_join(arena, copy->root->source, "bin");
    pt_strings names = pt_list_folder(arena, AT_FDCWD, bin);
    pt_each(name, &names) {
        const char *path = pt_path_join(arena, bin, *name), *real = pt_real_path(arena, path);
        for (; real && pt_path_below(real, copy->root->source); real = pt_path_parent(arena, real))
            if (pt_table_get(&copy->env->left_out, real))
                leave_out_script(copy, path);
    }
}

/* One folder may hold several versions of Python, and a venv sees the packages of one at most. */
static void leave_out_unseen_packages(const struct base_copy *copy)
{
    static const char *const libraries[] = { "lib", "lib64", "local/lib" };
    struct pt_arena *arena = copy->env->arena;
    for (size_t i = 0; i < PT_COUNT(libraries); i++) {
        const char *library = pt_path_join(arena, copy->root->source, libraries[i]);
        pt_strings names = pt_list_folder(arena, AT_FDCWD, library);
        pt_each(name, &names) {
            const char *folder = pt_path_join(arena, library, *name);
            bool is_seen = copy->with_packages &&
                           (pt_equal(*name, copy->base.stdlib) || pt_equal(*name, "python3"));
            if (is_seen || !pt_glob_match("py*[0-9]*", *name) ||
                !pt_equal(pt_real_path(arena, folder), folder))
                continue;
            leave_out_site(copy, pt_format(arena, "%s/%s/site-packages", libraries[i], *name));
            leave_out_site(copy, pt_format(arena, "%s/%s/dist-packages", libraries[i], *name));
        }
    }
    leave_out_links_to_scripts(copy);
}

static bool take_own_folder(const struct base_copy *copy, struct pt_error *err)
{
    struct pt_env *env = copy->env;
    struct pt_root *root = copy->root;
    pt_add_own_names(env, root);
    if (copy->base.home) {
        const char *named = pt_path_parent(env->arena, pt_path_fold(env->arena, copy->base.home));
        if (pt_equal(pt_real_path(env->arena, named), root->source))
            pt_add_alias(env, root, named);
    }
    if (pt_is_conda_env(env->arena, root->source)) {
        /* Wheels find this libstdc++ through Python's RPATH, and it is newer than a cluster's. */
        pt_strings least = pt_split(env->arena, "python libstdcxx libstdcxx-ng", ' ');
        return pt_conda_take(env, copy->filters, root, copy->with_packages ? NULL : &least, err);
    }
    leave_out_unseen_packages(copy);
    struct pt_env_walk walk = { root, root->source, root->place, copy->filters, .skip_envs = true };
    return pt_env_walk(env, &walk, err);
}

bool pt_take_base_python(struct pt_env *env, struct pt_filters *filters, struct pt_error *err)
{
    struct base_copy copy = { env, filters,
                              .with_packages =
                                  pt_venv_sees_base_packages(env->arena, env->prefix) };
    if (!pt_venv_find_base(env->arena, env->prefix, &copy.base, err))
        return false;
    if (pt_path_below(copy.base.prefix, env->prefix))
        return true;
    copy.root = pt_env_add_root(env, PT_ROOT_BASE_PYTHON, "python", copy.base.prefix);
    bool is_conda = pt_is_conda_env(env->arena, copy.root->source);
    bool is_system = !is_conda && pt_is_shared_folder(copy.root->source);
    bool taken = is_system ? take_system_python(&copy, err) : take_own_folder(&copy, err);
    if (!taken)
        return false;
    if (!is_conda && !pt_take_python_data(env, filters, copy.root, &copy.base, err))
        return false;

    const char *below = pt_path_below(copy.base.program, copy.base.prefix);
    struct pt_file *program = pt_env_find(env, pt_path_join(env->arena, copy.root->place, below));
    if (!program) {
        pt_error_set(err, PT_FAILED, "the venv cannot run without its base Python, %s",
                     copy.base.program);
        return pt_hint(err, "See that no --exclude matches %s.", below);
    }
    pt_venv_rebase(env, copy.root, program);
    return true;
}
