#include "listing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/walk.h"

struct lister {
    struct pt_arena *arena;
    struct pt_arena *scratch;
    pt_listing *listing;
};

static bool examine(void *context, const struct pt_walk_entry *entry, void **item,
                    struct pt_error *err)
{
    const struct lister *lister = context;
    const struct pt_disk_entry *folder = entry->folder;
    const char *path = pt_path_join(lister->arena, folder->path, entry->name);
    struct stat status;
    if (fstatat(entry->folder_fd, entry->name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT || pt_fail_errno(err, "%s", path);
    struct pt_disk_entry *found = pt_new(lister->scratch, struct pt_disk_entry);
    *found =
        (struct pt_disk_entry){ path, status.st_mode, (uint64_t)status.st_size, status.st_mtim };
    *item = found;
    return true;
}

/* The tree may be in use, so a folder that has gone meanwhile is no error. */
static bool unreadable(void *context, void *item, bool was_opened, struct pt_error *err)
{
    (void)context;
    const struct pt_disk_entry *folder = item;
    if (!was_opened && errno == ENOENT)
        return true;
    return pt_fail_errno(err, "reading the folder %s", *folder->path ? folder->path : ".");
}

static bool collect(void *context, void *item, const char **enter, struct pt_error *err)
{
    (void)err;
    const struct lister *lister = context;
    const struct pt_disk_entry *found = item;
    pt_push(lister->arena, lister->listing, *found);
    if (S_ISDIR(found->mode))
        *enter = found->path;
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct pt_disk_entry *)a)->path, ((const struct pt_disk_entry *)b)->path);
}

bool pt_list_tree(struct pt_arena *arena, int tree, pt_listing *listing, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    struct lister lister = { arena, scratch, listing };
    const struct pt_walk_visitor visitor = { &lister, examine, unreadable, collect };
    struct pt_disk_entry top = { .path = "" };
    *listing = (pt_listing){ 0 };
    if (!pt_walk_folders(tree, ".", &top, &visitor, err))
        return false;
    pt_sort(listing, compare_paths);
    return true;
}

const struct pt_disk_entry *pt_listing_find(const pt_listing *listing, const char *path)
{
    const struct pt_disk_entry key = { .path = path };
    return listing->count ? bsearch(&key, listing->items, listing->count, sizeof key, compare_paths)
                          : NULL;
}

bool pt_is_metadata(const char *path)
{
    return pt_path_below(path, PT_META_FOLDER) && !pt_path_below(path, PT_ROOTS_FOLDER);
}
