#include "ptpack/util/path.h"

#include <string.h>

#include "ptpack/util/text.h"

char *pt_path_join(struct pt_arena *arena, const char *folder, const char *name)
{
    size_t folder_size = strlen(folder);
    char *path = pt_alloc(arena, folder_size + strlen(name) + 2);
    char *end = stpcpy(path, folder);
    if (folder_size && *name && end[-1] != '/')
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

const char *pt_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *pt_path_parent(struct pt_arena *arena, const char *path)
{
    size_t size = (size_t)(pt_path_name(path) - path);
    return pt_memdup(arena, path, size > 1 ? size - 1 : size);
}

const char *pt_path_below(const char *path, const char *folder)
{
    size_t size = strlen(folder);
    if (strncmp(path, folder, size) != 0)
        return NULL;
    if (size == 0 || folder[size - 1] == '/' || path[size] == '\0')
        return path + size;
    return path[size] == '/' ? path + size + 1 : NULL;
}

static pt_strings folded_components(struct pt_arena *arena, const char *path)
{
    pt_strings all = pt_split(arena, path, '/'), kept = { 0 };
    pt_each(name, &all) {
        bool is_up = pt_equal(*name, "..");
        if (is_up && kept.count && !pt_equal(kept.items[kept.count - 1], ".."))
            kept.count--;
        else if (**name && !pt_equal(*name, ".") && !(is_up && *path == '/'))
            pt_push(arena, &kept, *name);
    }
    return kept;
}

char *pt_path_fold(struct pt_arena *arena, const char *path)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_strings names = folded_components(work, path);
    return pt_path_join(arena, *path == '/' ? "/" : "", pt_join(work, &names, "/"));
}

char *pt_path_relative(struct pt_arena *arena, const char *folder, const char *path)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_strings from = folded_components(work, folder), to = folded_components(work, path);
    size_t shared = 0;
    while (shared < from.count && shared < to.count &&
           pt_equal(from.items[shared], to.items[shared]))
        shared++;
    pt_strings steps = { 0 };
    for (size_t i = shared; i < from.count; i++)
        pt_push(work, &steps, "..");
    for (size_t i = shared; i < to.count; i++)
        pt_push(work, &steps, to.items[i]);
    return steps.count ? pt_join(arena, &steps, "/") : pt_strdup(arena, ".");
}

bool pt_path_is_plain(const char *path)
{
    for (;;) {
        size_t size = strcspn(path, "/");
        if (size <= 2 && strncmp(path, "..", size) == 0) /* "", "." or ".." */
            return false;
        if (!path[size])
            return true;
        path += size + 1;
    }
}
