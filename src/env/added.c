#include "added.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "aliases.h"
#include "ptpack/env/addition.h"
#include "ptpack/format/layout.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "walk.h"

struct addition {
    const char *argument;
    const char *path; /* absolute, as the user spelled it */
    const char *place;
    struct pt_root *root;
};

/* The equals sign that starts PLACE, or NULL. Names may hold others: epoch=3.ckpt. */
static const char *find_sign(struct pt_arena *arena, const char *argument)
{
    if (access(argument, F_OK) == 0)
        return NULL;
    for (size_t size = strlen(argument); size-- > 0;)
        if (argument[size] == '=' && access(pt_memdup(arena, argument, size), F_OK) == 0)
            return argument + size;
    return strrchr(argument, '=');
}

struct pt_addition pt_addition_parse(struct pt_arena *arena, const char *argument)
{
    /* Shells leave the tilde of --add=~/data alone. */
    const char *home = getenv("HOME"), *path = argument, *place = NULL;
    if (home && pt_starts_with(argument, "~/"))
        path = pt_path_join(arena, home, argument + strlen("~/"));

    const char *sign = find_sign(arena, path);
    if (sign) {
        place = pt_path_fold(arena, sign + 1);
        path = pt_memdup(arena, path, (size_t)(sign - path));
    }
    if (*path)
        path = pt_absolute_path(arena, path);
    if (!place)
        place = pt_path_join(arena, "opt", pt_path_name(path));
    return (struct pt_addition){ path, place };
}

static bool check_place(const struct pt_env *env, const char *place, struct pt_error *err)
{
    if (!pt_path_is_plain(place) || pt_path_below(place, PT_META_FOLDER))
        return pt_fail(err, PT_USAGE, "PLACE must be a path within the env, such as opt/models");
    const struct pt_root *other = pt_table_get(&env->roots_by_place, place);
    if (other)
        return pt_fail(err, PT_USAGE, "%s is already the place of %s", place, other->source);
    for (const char *above = pt_path_parent(env->arena, place); *above;
         above = pt_path_parent(env->arena, above)) {
        const struct pt_file *file = pt_env_find(env, above);
        if (file && file->entry.type != PT_ENTRY_FOLDER)
            return pt_fail(err, PT_FAILED, "the env's %s is not a folder", above);
    }
    return true;
}

static bool add_root(struct pt_env *env, struct addition *addition, struct pt_error *err)
{
    const char *source = pt_real_path(env->arena, addition->path);
    if (!source)
        return pt_fail_errno(err, "cannot read %s", addition->path);
    const char *held = pt_env_place_of(env, source);
    if (held && pt_env_resolve(env, env->arena, held, NULL))
        return pt_fail(err, PT_USAGE, "it travels already, as %s", *held ? held : "the env");
    if (pt_is_shared_folder(source))
        return pt_fail(err, PT_USAGE, "%s holds too much else; name a folder in it", source);
    if (!check_place(env, addition->place, err))
        return false;
    addition->root = pt_new(env->arena, struct pt_root);
    *addition->root = (struct pt_root){ PT_ROOT_ADDED, source, .place = addition->place };
    pt_env_put_root(env, addition->root);
    pt_add_own_names(env, addition->root);
    pt_add_alias(env, addition->root, addition->path);
    return true;
}

bool pt_take_added(struct pt_env *env, struct pt_filters *filters, const pt_strings *arguments,
                   struct pt_error *err)
{
    /* All are roots before any is walked, so that one within another travels once. */
    PT_VEC(struct addition) additions = { 0 };
    pt_each(argument, arguments) {
        struct addition *addition = pt_append(env->arena, &additions);
        const struct pt_addition parsed = pt_addition_parse(env->arena, *argument);
        *addition = (struct addition){ *argument, parsed.path, parsed.place, NULL };
        if (!add_root(env, addition, err))
            return pt_wrap(err, "--add %s", *argument);
    }
    pt_each(addition, &additions) {
        struct pt_root *root = addition->root;
        struct pt_env_walk walk = { root,
                                    root->source,
                                    root->place,
                                    filters,
                                    .skip_git = true,
                                    .skip_envs = true,
                                    .must_be_new = true };
        if (!pt_env_walk(env, &walk, err))
            return pt_wrap(err, "--add %s", addition->argument);
    }
    return true;
}
