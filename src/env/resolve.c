/* Looking up paths among an env's files. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/env/env.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* A path being followed: `folder` is a folder of the env, and `rest` leads on from it. */
struct lookup {
    const struct pt_env *env;
    struct pt_arena *arena;
    const struct pt_file *folder;
    const char *rest;
    const char *outside;
};

struct pt_file *pt_env_find(const struct pt_env *env, const char *path)
{
    return pt_table_get(&env->by_path, path);
}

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
static const char *left_behind(const struct lookup *lookup)
{
    const struct pt_file *folder = lookup->folder;
    if (!folder->source || !folder->root || folder->root->kind != PT_ROOT_BASE_PYTHON)
        return NULL;
    const char *path = pt_path_join(lookup->arena, folder->source, lookup->rest);
    return access(path, F_OK) == 0 ? path : NULL;
}

/* What the first `size` bytes of the rest name in the folder reached so far. */
static const struct pt_file *step(struct lookup *lookup, size_t size)
{
    const char *folder = lookup->folder->entry.path;
    if (size <= 1 && strncmp(lookup->rest, ".", size) == 0) /* "" or "." */
        return lookup->folder;
    if (size == 2 && pt_starts_with(lookup->rest, "..")) {
        if (*folder)
            return parent_of(lookup->env, lookup->folder);
        lookup->outside = pt_absolute_path(
            lookup->arena, pt_path_join(lookup->arena, lookup->env->prefix, lookup->rest));
        return NULL;
    }
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s%.*s", folder, *folder ? "/" : "", (int)size, lookup->rest);
    const struct pt_file *file = pt_env_find(lookup->env, path);
    if (!file)
        lookup->outside = left_behind(lookup);
    return file;
}

static const struct pt_file *follow(struct lookup *lookup)
{
    for (unsigned links = 0; *lookup->rest;) {
        if (*lookup->rest == '/') {
            lookup->outside = lookup->rest;
            return NULL;
        }
        size_t size = strcspn(lookup->rest, "/");
        const struct pt_file *file = step(lookup, size);
        const char *after = lookup->rest + size;
        if (!file || (file->entry.type == PT_ENTRY_SYMLINK && ++links > PT_MOST_SYMLINKS))
            return NULL;
        if (file->entry.type == PT_ENTRY_SYMLINK) {
            lookup->rest = pt_format(lookup->arena, "%s%s", file->entry.link, after);
        } else if (file->entry.type == PT_ENTRY_FOLDER) {
            lookup->folder = file;
            lookup->rest = after + strspn(after, "/");
        } else {
            return *after ? NULL : file;
        }
    }
    return lookup->folder;
}

struct pt_file *pt_env_resolve(const struct pt_env *env, struct pt_arena *arena, const char *path,
                               const char **outside)
{
    struct lookup lookup = { .env = env, .arena = arena, .folder = &env->top, .rest = path };
    const struct pt_file *file = pt_env_find(env, path);
    if (!file || file->entry.type == PT_ENTRY_SYMLINK)
        file = follow(&lookup);
    if (outside)
        *outside = lookup.outside;
    return (struct pt_file *)file;
}
