/* From a path on the laptop to its place in the bundle. */
#include <string.h>

#include "ptpack/env/env.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* The place that the longest matching name of a root gives to a path. */
struct best_match {
    size_t name_size;
    const char *place;
};

static bool is_left_out(const struct pt_env *env, const struct pt_root *root, const char *below)
{
    pt_each(path, &env->left_out) {
        const char *excluded = pt_path_below(*path, root->source);
        if (excluded && *excluded && pt_path_below(below, excluded))
            return true;
    }
    return false;
}

static void match_root_name(const struct pt_env *env, const struct pt_root *root, const char *name,
                            const char *path, struct best_match *best)
{
    const char *below = pt_path_below(path, name);
    if (!below || strlen(name) <= best->name_size || is_left_out(env, root, below))
        return;
    const char *place = pt_path_join(env->arena, root->place, below);
    /* Of a folder that others share, a root holds only what was taken. */
    if (root->kind == PT_ROOT_BASE_PYTHON || !root->old_prefixes.count) {
        const struct pt_file *file = pt_env_find(env, place);
        if (!file || !file->source)
            return;
    }
    *best = (struct best_match){ strlen(name), place };
}

static const char *place_as_spelled(const struct pt_env *env, const char *path)
{
    struct best_match best = { 0 };
    pt_each(root, &env->roots) {
        match_root_name(env, *root, (*root)->source, path, &best);
        pt_each(name, &(*root)->old_prefixes)
            match_root_name(env, *root, *name, path, &best);
    }
    return best.place;
}

const char *pt_env_place_of(const struct pt_env *env, const char *laptop_path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    if (*laptop_path != '/')
        return NULL;
    const char *path = pt_absolute_path(arena, laptop_path);
    const char *place = place_as_spelled(env, path);
    if (place)
        return place;
    /* Symlinks outside the roots may lead into one: try the folder's real name, then the whole. */
    const char *real = pt_real_path(arena, pt_path_parent(arena, path));
    if (real)
        place = place_as_spelled(env, pt_path_join(arena, real, pt_path_name(path)));
    if (place)
        return place;
    real = pt_real_path(arena, path);
    return real ? place_as_spelled(env, real) : NULL;
}
