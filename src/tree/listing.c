#include "listing.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

struct folder {
    const char *path;
    pt_listing content;
};

typedef PT_VEC(struct folder) folder_list;

/* The folders at one depth. */
struct level {
    struct pt_arena *arena;
    struct pt_arena *work;
    int tree;
    folder_list folders;
};

static bool add_name(const struct level *level, struct folder *folder, int fd, const char *name,
                     struct pt_error *err)
{
    const char *path = pt_path_join(level->arena, folder->path, name);
    struct stat status;
    if (fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT || pt_fail_errno(err, "%s", path);
    pt_push(level->work, &folder->content,
            (struct pt_found){ path, status.st_mode, (uint64_t)status.st_size, status.st_mtim });
    return true;
}

static bool read_folder(void *context, size_t index, struct pt_error *err)
{
    const struct level *level = context;
    struct folder *folder = &level->folders.items[index];
    const char *path = *folder->path ? folder->path : ".";
    int fd = openat(level->tree, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    pt_auto(directory) DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory) {
        pt_fd_drop(&fd);
        return errno == ENOENT || pt_fail_errno(err, "reading the folder %s", path);
    }
    for (;;) {
        errno = 0;
        const struct dirent *item = readdir(directory);
        if (!item)
            return errno == 0 || pt_fail_errno(err, "reading the folder %s", path);
        if (pt_path_is_plain(item->d_name) && !add_name(level, folder, fd, item->d_name, err))
            return false;
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct pt_found *)a)->path, ((const struct pt_found *)b)->path);
}

bool pt_list_tree(struct pt_arena *arena, int tree, pt_listing *listing, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct level level = { .arena = arena, .work = work, .tree = tree };
    *listing = (pt_listing){ 0 };
    pt_push(work, &level.folders, (struct folder){ .path = "" });
    while (level.folders.count) {
        if (!pt_parallel(level.folders.count, read_folder, &level, err))
            return false;
        struct level next = { .arena = arena, .work = work, .tree = tree };
        pt_each(folder, &level.folders) {
            pt_each(found, &folder->content) {
                pt_push(arena, listing, *found);
                if (S_ISDIR(found->mode))
                    pt_push(work, &next.folders, (struct folder){ .path = found->path });
            }
        }
        level = next;
    }
    pt_sort(listing, compare_paths);
    return true;
}

const struct pt_found *pt_listing_find(const pt_listing *listing, const char *path)
{
    const struct pt_found key = { .path = path };
    return listing->count ? bsearch(&key, listing->items, listing->count, sizeof key, compare_paths)
                          : NULL;
}

bool pt_is_metadata(const char *path)
{
    return pt_path_below(path, PT_META_FOLDER) && !pt_path_below(path, PT_ROOTS_FOLDER);
}
