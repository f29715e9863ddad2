#include "ptpack/util/walk.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

struct child {
    const char *name;
    void *item;
};

struct folder {
    const char *path;
    void *item;
    PT_VEC(struct child) children;
};

typedef PT_VEC(struct folder) folder_list;

struct walk {
    struct pt_arena *arena;
    int dir;
    const struct pt_walk_visitor *visitor;
    folder_list level; /* the folders at the depth that is being read */
};

static void pt_directory_drop(DIR **directory)
{
    if (*directory)
        closedir(*directory);
}

static int compare_names(const void *a, const void *b)
{
    const struct child *left = a, *right = b;
    return strcmp(left->name, right->name);
}

static bool read_folder(void *context, size_t index, struct pt_error *err)
{
    const struct walk *walk = context;
    const struct pt_walk_visitor *visitor = walk->visitor;
    struct folder *folder = &walk->level.items[index];

    int fd = openat(walk->dir, folder->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    pt_auto(directory) DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory) {
        pt_fd_drop(&fd);
        return visitor->unreadable(visitor->context, folder->item, false, err);
    }

    for (;;) {
        errno = 0;
        const struct dirent *next = readdir(directory);
        if (!next)
            break;
        if (!pt_path_is_plain(next->d_name)) /* "." or ".." */
            continue;
        const struct pt_walk_entry entry = { folder->item, fd, next->d_name };
        void *item = NULL;
        if (!visitor->examine(visitor->context, &entry, &item, err))
            return false;
        if (item)
            pt_push(walk->arena, &folder->children,
                    (struct child){ pt_strdup(walk->arena, entry.name), item });
    }
    if (errno && !visitor->unreadable(visitor->context, folder->item, true, err))
        return false;
    pt_sort(&folder->children, compare_names);
    return true;
}

bool pt_walk_folders(int dir, const char *path, void *top, const struct pt_walk_visitor *visitor,
                     struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct walk walk = { .arena = arena, .dir = dir, .visitor = visitor };
    pt_push(arena, &walk.level, (struct folder){ .path = path, .item = top });
    while (walk.level.count) {
        if (!pt_parallel(walk.level.count, read_folder, &walk, err))
            return false;
        folder_list next = { 0 };
        pt_each(folder, &walk.level) {
            pt_each(child, &folder->children) {
                const char *enter = NULL;
                if (!visitor->collect(visitor->context, child->item, &enter, err))
                    return false;
                if (enter)
                    pt_push(arena, &next, (struct folder){ .path = enter, .item = child->item });
            }
        }
        walk.level = next;
    }
    return true;
}
