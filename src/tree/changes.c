#include "ptpack/tree/changes.h"

#include <sys/stat.h>

#include "in_use.h"
#include "listing.h"
#include "ptpack/format/layout.h"
#include "ptpack/relocate/bytecode.h"
#include "ptpack/relocate/temp_name.h"
#include "ptpack/tree/restore.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

struct comparison {
    const struct pt_tree *tree;
    int folder;
    const struct pt_table *intact;
    struct pt_state state;
    struct timespec extracted; /* when the last file had been written, or zero if unknown */
    pt_listing listing;
    struct pt_open_files *open_files;
    pt_tree_changes *changes;
};

static bool is_generated(const struct pt_tree *tree, const char *path)
{
    if (pt_entry_is_bytecode(&(struct pt_entry){ .path = path }) || pt_is_bookkeeping(path) ||
        pt_is_temp_name(path))
        return true;
    /* Python 2 keeps bytecode beside the source. Without one, it is all that there is. */
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *source = pt_bytecode_source(arena, path);
    return source && pt_entries_find(&tree->entries, source);
}

/* Saves reading most of a tree. An edit can keep the size and mtime, but not the ctime. */
static bool is_untouched(const struct comparison *comparison, const struct pt_entry *entry,
                         const struct pt_disk_entry *found)
{
    const struct timespec *changed = &found->ctime, *limit = &comparison->extracted;
    bool is_older = changed->tv_sec != limit->tv_sec ? changed->tv_sec < limit->tv_sec
                                                     : changed->tv_nsec < limit->tv_nsec;
    return is_older && found->size == entry->size && found->mtime.tv_sec == entry->mtime &&
           found->mtime.tv_nsec == 0;
}

/* Opening every file would be slow on a network, so only logs get the surer test. */
static bool is_being_written(const struct comparison *comparison, const struct pt_disk_entry *found)
{
    if (pt_has_visible_writer(comparison->open_files, found->device, found->inode))
        return true;
    if (!pt_is_log_name(found->path))
        return false;
    pt_auto(fd) int fd =
        openat(comparison->folder, found->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return fd >= 0 && pt_is_open_for_writing(comparison->open_files, fd);
}

static enum pt_change_kind compare_file(const struct comparison *comparison,
                                        const struct pt_entry *entry,
                                        const struct pt_disk_entry *found)
{
    if (is_being_written(comparison, found))
        return PT_CHANGE_UNKNOWN;
    struct pt_error problem;
    if (pt_table_get(comparison->intact, entry->path) || is_untouched(comparison, entry, found) ||
        pt_restore_file(comparison->folder, &comparison->tree->entries, &comparison->state, entry,
                        -1, &problem))
        return PT_CHANGE_NONE;
    return problem.status == PT_DAMAGED ? PT_CHANGE_EDITED : PT_CHANGE_UNKNOWN;
}

static enum pt_change_kind compare_link(const struct comparison *comparison,
                                        const struct pt_entry *entry)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *target = pt_read_link(arena, comparison->folder, entry->path);
    if (!target)
        return PT_CHANGE_UNKNOWN;
    return pt_link_placement(&comparison->state, entry, target) ? PT_CHANGE_NONE : PT_CHANGE_EDITED;
}

static enum pt_change_kind kind_of(const struct comparison *comparison,
                                   const struct pt_disk_entry *found)
{
    if (found->is_mounted || found->read_error)
        return PT_CHANGE_UNKNOWN;
    if (!S_ISDIR(found->mode) && is_generated(comparison->tree, found->path))
        return PT_CHANGE_GENERATED;
    const struct pt_entry *entry = pt_entries_find(&comparison->tree->entries, found->path);
    if (!entry && S_ISDIR(found->mode) && pt_equal(pt_path_name(found->path), "__pycache__"))
        return PT_CHANGE_GENERATED;
    if (!entry)
        return PT_CHANGE_ADDED;
    if (S_ISREG(found->mode) && pt_entry_has_content(entry))
        return compare_file(comparison, entry, found);
    if (S_ISLNK(found->mode) && entry->type == PT_ENTRY_SYMLINK)
        return compare_link(comparison, entry);
    return S_ISDIR(found->mode) && entry->type == PT_ENTRY_FOLDER ? PT_CHANGE_NONE
                                                                  : PT_CHANGE_EDITED;
}

static bool compare_entry(void *context, size_t index, struct pt_error *err)
{
    const struct comparison *comparison = context;
    const struct pt_disk_entry *found = &comparison->listing.items[index];
    comparison->changes->items[index] =
        (struct pt_tree_change){ found->path, kind_of(comparison, found), S_ISDIR(found->mode),
                                 pt_is_metadata(found->path),
                                 S_ISREG(found->mode) && found->mode & S_IXUSR };
    return pt_not_interrupted(err);
}

static bool find_changes(const struct pt_tree *tree, int folder, const struct pt_table *intact,
                         pt_tree_changes *changes, struct pt_error *err)
{
    struct comparison comparison = { .tree = tree,
                                     .folder = folder,
                                     .intact = intact,
                                     .open_files = pt_open_files_new(tree->arena),
                                     .changes = changes };
    if (!pt_tree_read_state(tree, &comparison.state, err) ||
        !pt_list_tree(tree->arena, folder, &tree->entries, &comparison.listing, err))
        return false;
    const struct pt_disk_entry *trailer = pt_listing_find(&comparison.listing, PT_TRAILER_PATH);
    if (trailer && folder == tree->fd)
        comparison.extracted = trailer->mtime;
    size_t count = comparison.listing.count;
    *changes =
        (pt_tree_changes){ pt_alloc(tree->arena, count * sizeof *changes->items), count, count };
    return pt_parallel(count, compare_entry, &comparison, err);
}

bool pt_find_changes(const struct pt_tree *tree, int folder, pt_tree_changes *changes,
                     struct pt_error *err)
{
    return find_changes(tree, folder, &(struct pt_table){ 0 }, changes, err);
}

bool pt_find_changes_besides(const struct pt_tree *tree, const struct pt_table *intact,
                             pt_tree_changes *changes, struct pt_error *err)
{
    return find_changes(tree, tree->fd, intact, changes, err);
}
