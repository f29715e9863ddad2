/* Following paths among an env's files, and from the laptop into the bundle. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/env/env.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    MOST_LINKS = 40, /* the kernel's limit */
};

/* A path being followed: `done` is a folder of the env, and `rest` leads on from it. */
struct way {
    const struct pt_env *env;
    struct pt_arena *arena;
    const struct pt_file *done;
    const char *rest;
    const char *outside;
};

static const struct pt_file *parent_of(const struct pt_env *env, const struct pt_file *folder)
{
    char parent[2 * PATH_MAX];
    const char *path = folder->entry.path, *slash = strrchr(path, '/');
    if (!slash)
        return &env->top;
    snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
    return pt_env_find(env, parent);
}

/* Only part of a base Python's folder travels: the rest of it is outside. */
static const char *left_behind(const struct way *way)
{
    const struct pt_file *folder = way->done;
    if (!folder->source || !folder->root || folder->root->kind != PT_ROOT_BASE_PYTHON)
        return NULL;
    const char *path = pt_path_join(way->arena, folder->source, way->rest);
    return access(path, F_OK) == 0 ? path : NULL;
}

/* What the first `size` bytes of the rest name in the folder reached so far. */
static const struct pt_file *step(struct way *way, size_t size)
{
    const char *folder = way->done->entry.path;
    if (size <= 1 && strncmp(way->rest, ".", size) == 0)
        return way->done;
    if (size == 2 && pt_starts_with(way->rest, "..")) {
        if (*folder)
            return parent_of(way->env, way->done);
        way->outside =
            pt_absolute_path(way->arena, pt_path_join(way->arena, way->env->prefix, way->rest));
        return NULL;
    }
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s%.*s", folder, *folder ? "/" : "", (int)size, way->rest);
    const struct pt_file *file = pt_env_find(way->env, path);
    if (!file)
        way->outside = left_behind(way);
    return file;
}

static const struct pt_file *follow(struct way *way)
{
    for (unsigned links = 0; *way->rest;) {
        if (*way->rest == '/') {
            way->outside = way->rest;
            return NULL;
        }
        size_t size = strcspn(way->rest, "/");
        const struct pt_file *file = step(way, size);
        const char *after = way->rest + size;
        if (!file || (file->entry.type == PT_ENTRY_SYMLINK && ++links > MOST_LINKS))
            return NULL;
        if (file->entry.type == PT_ENTRY_SYMLINK) {
            way->rest = pt_format(way->arena, "%s%s", file->entry.link, after);
        } else if (file->entry.type == PT_ENTRY_FOLDER) {
            way->done = file;
            way->rest = after + strspn(after, "/");
        } else {
            return *after ? NULL : file;
        }
    }
    return way->done;
}

struct pt_file *pt_env_resolve(const struct pt_env *env, struct pt_arena *arena, const char *path,
                               const char **outside)
{
    struct way way = { .env = env, .arena = arena, .done = &env->top, .rest = path };
    const struct pt_file *file = pt_env_find(env, path);
    if (!file || file->entry.type == PT_ENTRY_SYMLINK)
        file = follow(&way);
    if (outside)
        *outside = way.outside;
    return (struct pt_file *)file;
}

/* The root that holds a path most closely. */
struct holder {
    size_t name_size;
    const char *place;
};

static bool is_left_out(const struct pt_env *env, const struct pt_root *root, const char *below)
{
    pt_each(path, &env->left_out) {
        const char *hole = pt_path_below(*path, root->source);
        if (hole && *hole && pt_path_below(below, hole))
            return true;
    }
    return false;
}

static void consider(const struct pt_env *env, const struct pt_root *root, const char *name,
                     const char *path, struct holder *best)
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
    *best = (struct holder){ strlen(name), place };
}

static const char *place_as_spelled(const struct pt_env *env, const char *path)
{
    struct holder best = { 0 };
    pt_each(root, &env->roots) {
        consider(env, *root, (*root)->source, path, &best);
        pt_each(name, &(*root)->old_prefixes)
            consider(env, *root, *name, path, &best);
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
    if (real && (place = place_as_spelled(env, pt_path_join(arena, real, pt_path_name(path)))))
        return place;
    real = pt_real_path(arena, path);
    return real ? place_as_spelled(env, real) : NULL;
}
