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
    const pt_entries *entries;
    PT_VEC(const struct pt_disk_entry *) found;
};

static bool examine(void *context, const struct pt_walk_entry *entry, void **item,
                    struct pt_error *err)
{
    (void)err;
    const struct lister *lister = context;
    struct pt_disk_entry *folder = entry->folder;
    struct stat status;
    if (fstatat(entry->folder_fd, entry->name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
        if (errno != ENOENT)
            folder->read_error = errno;
        return true;
    }
    struct pt_disk_entry *found = pt_new(lister->scratch, struct pt_disk_entry);
    *found = (struct pt_disk_entry){
        .path = pt_path_join(lister->arena, folder->path, entry->name),
        .mode = status.st_mode,
        .device = status.st_dev,
        .inode = status.st_ino,
        .size = (uint64_t)status.st_size,
        .mtime = status.st_mtim,
        .ctime = status.st_ctim,
        .is_mounted = folder->is_mounted ||
                      (S_ISDIR(status.st_mode) && pt_is_mount_point(entry->folder_fd, entry->name)),
    };
    *item = found;
    return true;
}

/* The tree may be in use, so a folder that has gone meanwhile is no error. */
static bool unreadable(void *context, void *item, bool was_opened, struct pt_error *err)
{
    (void)context;
    (void)err;
    struct pt_disk_entry *folder = item;
    if (was_opened || errno != ENOENT)
        folder->read_error = errno;
    return true;
}

static bool collect(void *context, void *item, const char **enter, struct pt_error *err)
{
    (void)err;
    struct lister *lister = context;
    const struct pt_disk_entry *found = item;
    pt_push(lister->scratch, &lister->found, found);
    if (S_ISDIR(found->mode) &&
        (!found->is_mounted || pt_entries_find(lister->entries, found->path)))
        *enter = found->path;
    return true;
}

static bool cannot_read(const struct pt_disk_entry *folder, struct pt_error *err)
{
    errno = folder->read_error;
    return pt_fail_errno(err, "reading the folder %s", *folder->path ? folder->path : ".");
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct pt_disk_entry *)a)->path, ((const struct pt_disk_entry *)b)->path);
}

bool pt_list_tree(struct pt_arena *arena, int tree, const pt_entries *entries, pt_listing *listing,
                  struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    struct lister lister = { .arena = arena, .scratch = scratch, .entries = entries };
    const struct pt_walk_visitor visitor = { &lister, examine, unreadable, collect };
    struct pt_disk_entry top = { .path = "" };
    *listing = (pt_listing){ 0 };
    if (!pt_walk_folders(tree, ".", &top, &visitor, err))
        return false;
    if (top.read_error)
        return cannot_read(&top, err);
    pt_each(found, &lister.found)
        pt_push(arena, listing, **found);
    pt_sort(listing, compare_paths);
    return true;
}

bool pt_listing_check_complete(const pt_listing *listing, const pt_entries *entries,
                               struct pt_error *err)
{
    pt_each(found, listing)
        if (found->read_error && pt_entries_find(entries, found->path))
            return cannot_read(found, err);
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

bool pt_is_bookkeeping(const char *path)
{
    static const char *const patterns[] = {
        PT_HEADER_PATH,    PT_LIST_PATH,
        PT_MANIFEST_PATH,  PT_TRAILER_PATH,
        PT_STATE_PATH,     PT_STATE_PATH ".new",
        PT_CHECKLIST_PATH, PT_CHECKLIST_PATH ".new",
        PT_MOVE_LOCK_PATH, PT_MOVE_LOCK_PATH ".[0-9]*",
    };
    return pt_is_metadata(path) && pt_any_glob_matches(patterns, PT_COUNT(patterns), path);
}
