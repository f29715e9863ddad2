#include "base_python.h"

#include <string.h>

#include "aliases.h"
#include "conda.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "walk.h"

struct taker {
    struct pt_env *env;
    struct pt_filters *filters;
    struct pt_root *root;
    struct pt_base_python base;
    bool with_packages;
};

/* Takes what `folder` holds that matches `glob`, unless the folder is another's second name. */
static bool take_matching(const struct taker *taker, const char *folder, const char *glob,
                          struct pt_error *err)
{
    struct pt_arena *arena = taker->env->arena;
    struct pt_root *root = taker->root;
    const char *source = pt_path_join(arena, root->source, folder);
    if (!pt_equal(pt_real_path(arena, source), source))
        return true;
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    pt_strings names = pt_list_folder(scratch, AT_FDCWD, source);
    pt_each(name, &names) {
        if (!pt_glob_match(glob, *name))
            continue;
        struct pt_walk walk = {
            .root = root,
            .source = pt_path_join(scratch, source, *name),
            .place = pt_format(scratch, "%s/%s/%s", root->place, folder, *name),
            .filters = taker->filters,
        };
        if (!pt_walk(taker->env, &walk, err))
            return false;
    }
    return true;
}

/* Debian keeps libpython and pyconfig.h in a folder named for the architecture. */
static const char *multiarch_name(const struct taker *taker)
{
    struct pt_arena *arena = taker->env->arena;
    const char *stdlib = pt_format(arena, "%s/lib/%s", taker->root->source, taker->base.stdlib);
    pt_strings names = pt_list_folder(arena, AT_FDCWD, stdlib);
    pt_each(name, &names)
        if (pt_glob_match("config-*-*-linux-*", *name))
            return strchr(*name + strlen("config-"), '-') + 1;
    return "none";
}

static bool take_system_files(const struct taker *taker, struct pt_error *err)
{
    struct pt_arena *arena = taker->env->arena;
    const char *stdlib = taker->base.stdlib, *multiarch = multiarch_name(taker);
    const char *program = pt_path_below(taker->base.program, taker->root->source);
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
        if (!take_matching(taker, parts[i][0], parts[i][1], err))
            return false;
    /* Debian's own pyconfig.h only includes this one, from a folder that compilers search. */
    const char *header =
        pt_format(arena, "%s/include/%s/%s/pyconfig.h", taker->root->source, multiarch, stdlib);
    const char *place = pt_format(arena, "%s/include/%s/pyconfig.h", taker->root->place, stdlib);
    return !pt_is_file(header) || !pt_env_find(taker->env, place) ||
           pt_env_put_file(taker->env, taker->root, place, header, err);
}

static bool take_system_python(const struct taker *taker, struct pt_error *err)
{
    struct pt_env *env = taker->env;
    const char *stdlib = taker->base.stdlib;
    if (taker->with_packages)
        return take_system_files(taker, err) &&
               take_matching(taker, "lib/python3", "dist-packages", err) &&
               take_matching(taker, pt_path_join(env->arena, "local/lib", stdlib), "*-packages",
                             err);
    pt_walk_leave_out(env, taker->filters, taker->root,
                      pt_format(env->arena, "lib/%s/site-packages", stdlib));
    pt_walk_leave_out(env, taker->filters, taker->root,
                      pt_format(env->arena, "lib64/%s/site-packages", stdlib));
    return take_system_files(taker, err);
}

static bool take_own_folder(const struct taker *taker, struct pt_error *err)
{
    struct pt_env *env = taker->env;
    struct pt_root *root = taker->root;
    pt_add_own_names(env, root);
    if (taker->base.home) {
        const char *named = pt_path_parent(env->arena, pt_path_fold(env->arena, taker->base.home));
        if (pt_equal(pt_real_path(env->arena, named), root->source))
            pt_add_alias(env, root, named);
    }
    if (pt_is_conda_env(env->arena, root->source))
        return pt_conda_take(env, taker->filters, root, !taker->with_packages, err);
    struct pt_walk walk = { root, root->source, root->place, taker->filters, .leaves_envs = true };
    return pt_walk(env, &walk, err);
}

static bool take(const struct taker *taker, struct pt_error *err)
{
    bool is_conda = pt_is_conda_env(taker->env->arena, taker->root->source);
    bool is_system = !is_conda && pt_is_shared_folder(taker->root->source);
    if (!(is_system ? take_system_python(taker, err) : take_own_folder(taker, err)))
        return false;
    return is_conda ||
           pt_take_python_data(taker->env, taker->filters, taker->root, &taker->base, err);
}

bool pt_take_base_python(struct pt_env *env, struct pt_filters *filters, struct pt_error *err)
{
    struct taker taker = { env, filters,
                           .with_packages = pt_venv_sees_base_packages(env->arena, env->prefix) };
    if (!pt_venv_find_base(env->arena, env->prefix, &taker.base, err))
        return false;
    if (pt_path_below(taker.base.prefix, env->prefix))
        return true;
    taker.root = pt_env_add_root(env, PT_ROOT_BASE_PYTHON, "python", taker.base.prefix);
    if (!take(&taker, err))
        return false;
    const char *below = pt_path_below(taker.base.program, taker.base.prefix);
    struct pt_file *program = pt_env_find(env, pt_path_join(env->arena, taker.root->place, below));
    if (!program) {
        pt_error_set(err, PT_FAILED, "the venv cannot run without its base Python, %s",
                     taker.base.program);
        return pt_hint(err, "See that no --exclude matches %s.", below);
    }
    pt_venv_rebase(env, taker.root, program);
    return true;
}
