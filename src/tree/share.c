#include "ptpack/tree/share.h"

#include <errno.h>
#include <sys/stat.h>

#include "listing.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"

struct sharing {
    int tree;
    const pt_entries *entries;
    pt_listing listing;
};

mode_t pt_shared_mode(mode_t mode)
{
    return mode | (mode & S_IRUSR ? S_IRGRP : 0) | (mode & S_IXUSR ? S_IXGRP : 0);
}

static bool share_path(int tree, const char *path, mode_t mode, struct pt_error *err)
{
    return pt_shared_mode(mode) == mode ||
           fchmodat(tree, path, pt_shared_mode(mode) & 07777, 0) == 0 ||
           pt_fail_errno(err, "sharing %s", path);
}

static bool share_entry(void *context, size_t index, struct pt_error *err)
{
    const struct sharing *sharing = context;
    const struct pt_disk_entry *found = &sharing->listing.items[index];
    if (found->is_mounted || (!S_ISREG(found->mode) && !S_ISDIR(found->mode)) ||
        share_path(sharing->tree, found->path, found->mode, err))
        return true;
    if (pt_entries_find(sharing->entries, found->path))
        return false;
    /* An added file may be another user's. */
    pt_warn("%s", err->message);
    return true;
}

bool pt_share_tree(const char *path, const pt_entries *entries, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(fd) int tree = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct sharing sharing = { .tree = tree, .entries = entries };
    struct stat top;
    if (tree < 0 || fstat(tree, &top) < 0)
        return pt_fail_errno(err, "sharing %s", path);
    return pt_list_tree(arena, tree, entries, &sharing.listing, err) &&
           pt_listing_check_complete(&sharing.listing, entries, err) &&
           pt_parallel(sharing.listing.count, share_entry, &sharing, err) &&
           share_path(AT_FDCWD, path, top.st_mode, err);
}

void pt_warn_if_private(const pt_entries *entries, const char *remedy)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings paths = { 0 };
    pt_each(each, entries) {
        const struct pt_entry *entry = *each;
        mode_t needed = entry->type == PT_ENTRY_FOLDER ? S_IRGRP | S_IXGRP : S_IRGRP;
        if (entry->type != PT_ENTRY_SYMLINK && (entry->mode & needed) != needed &&
            !pt_entry_is_bytecode(entry))
            pt_push(arena, &paths, entry->path);
    }
    if (paths.count)
        pt_warn("your group cannot read %s, as after umask 077; %s", pt_name_some(arena, &paths),
                remedy);
}
