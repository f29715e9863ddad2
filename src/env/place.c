/* From a path on the laptop to its place in the bundle. */
#include <string.h>

#include "ptpack/env/env.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

pt_roots pt_env_roots_named(const struct pt_env *env, const char *name)
{
    const pt_roots *named = pt_table_get(&env->roots_by_name, name);
    return named ? *named : (pt_roots){ 0 };
}

struct pt_root *pt_env_root_at(const struct pt_env *env, const char *source)
{
    pt_roots named = pt_env_roots_named(env, source);
    pt_each(root, &named)
        if (pt_equal((*root)->source, source))
            return *root;
    return NULL;
}

static bool is_left_out(const struct pt_env *env, struct pt_arena *arena,
                        const struct pt_root *root, const char *below)
{
    for (; *below; below = pt_path_parent(arena, below))
        if (pt_table_get(&env->left_out, pt_path_join(arena, root->source, below)))
            return true;
    return false;
}

static const char *place_in_root(const struct pt_env *env, struct pt_arena *arena,
                                 const struct pt_root *root, const char *below)
{
    if (is_left_out(env, arena, root, below))
        return NULL;
    const char *place = pt_path_join(env->arena, root->place, below);
    /* Of a folder that others share, a root holds only what was taken. */
    if (root->kind == PT_ROOT_BASE_PYTHON || !root->old_prefixes.count) {
        const struct pt_file *file = pt_env_find(env, place);
        if (!file || !file->source)
            return NULL;
    }
    return place;
}

/* The longest name of a root that holds the path decides. */
static const char *place_as_spelled(const struct pt_env *env, struct pt_arena *arena,
                                    const char *path)
{
    for (const char *name = path;; name = pt_path_parent(arena, name)) {
        pt_roots named = pt_env_roots_named(env, name);
        pt_each(root, &named) {
            const char *place = place_in_root(env, arena, *root, pt_path_below(path, name));
            if (place)
                return place;
        }
        if (strlen(name) <= 1)
            return NULL;
    }
}

const char *pt_env_place_of(const struct pt_env *env, const char *laptop_path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    if (*laptop_path != '/')
        return NULL;
    const char *path = pt_absolute_path(arena, laptop_path);
    const char *place = place_as_spelled(env, arena, path);
    if (place)
        return place;
    /* Symlinks outside the roots may lead into one: try the folder's real name, then the whole. */
    const char *real = pt_real_path(arena, pt_path_parent(arena, path));
    if (real)
        place = place_as_spelled(env, arena, pt_path_join(arena, real, pt_path_name(path)));
    if (place)
        return place;
    real = pt_real_path(arena, path);
    return real ? place_as_spelled(env, arena, real) : NULL;
}
