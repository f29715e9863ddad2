#include "ptpack/tree/share.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "listing.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

struct sharing {
    int tree;
    const pt_entries *entries;
    pt_listing listing;
};

mode_t pt_shared_mode(mode_t mode)
{
    return mode | ((mode & S_IRUSR) ? S_IRGRP : 0) | ((mode & S_IXUSR) ? S_IXGRP : 0);
}

static bool share_path(int tree, const char *path, mode_t mode, struct pt_error *err)
{
    return pt_shared_mode(mode) == mode ||
           fchmodat(tree, path, pt_shared_mode(mode) & 07777, 0) == 0 ||
           pt_fail_errno(err, "sharing %s", path);
}

/* It may be a secret, such as a .netrc. */
static bool is_added_by_user(const struct sharing *sharing, const struct pt_disk_entry *found)
{
    return !pt_entries_find(sharing->entries, found->path) && !pt_is_bookkeeping(found->path) &&
           !pt_glob_match("*/__pycache__", found->path) &&
           !pt_glob_match("*/__pycache__/*.pyc", found->path);
}

static bool is_closed(const struct pt_disk_entry *found)
{
    return !found->is_mounted && (S_ISREG(found->mode) || S_ISDIR(found->mode)) &&
           pt_shared_mode(found->mode) != found->mode;
}

static bool share_entry(void *context, size_t index, struct pt_error *err)
{
    const struct sharing *sharing = context;
    const struct pt_disk_entry *found = &sharing->listing.items[index];
    if (!is_closed(found) || is_added_by_user(sharing, found) ||
        share_path(sharing->tree, found->path, found->mode, err))
        return true;
    if (pt_entries_find(sharing->entries, found->path))
        return false;
    /* Bytecode may be another user's. */
    pt_warn("%s", err->message);
    return true;
}

static void name_private_additions(struct pt_arena *arena, const struct sharing *sharing)
{
    pt_strings paths = { 0 };
    pt_each(found, &sharing->listing)
        if (is_closed(found) && is_added_by_user(sharing, found) &&
            !(paths.count && pt_path_below(found->path, paths.items[paths.count - 1])))
            pt_push(arena, &paths, found->path);
    if (paths.count)
        pt_warn("added files stay private, unless you open them with chmod -R g+rX: %s",
                pt_name_some(arena, &paths));
}

bool pt_share_tree(const char *path, const pt_entries *entries, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(fd) int tree = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct sharing sharing = { .tree = tree, .entries = entries };
    struct stat top;
    if (tree < 0 || fstat(tree, &top) < 0)
        return pt_fail_errno(err, "sharing %s", path);
    if (!pt_list_tree(arena, tree, entries, &sharing.listing, err) ||
        !pt_listing_check_complete(&sharing.listing, entries, err))
        return false;
    name_private_additions(arena, &sharing);
    return pt_parallel(sharing.listing.count, share_entry, &sharing, err) &&
           share_path(AT_FDCWD, path, top.st_mode, err);
}

static bool is_private(const struct pt_entry *entry, mode_t mask)
{
    mode_t needed = entry->type == PT_ENTRY_FOLDER ? S_IRGRP | S_IXGRP : S_IRGRP;
    return entry->type != PT_ENTRY_SYMLINK && (entry->mode & ~mask & needed) != needed &&
           !pt_entry_is_bytecode(entry);
}

/* With a mask, it goes by the entries that only the mask would close. */
static bool is_opened(const struct pt_tree *tree, mode_t mask)
{
    struct stat status;
    if (fstat(tree->fd, &status) < 0 || !(status.st_mode & S_IXGRP))
        return false;
    size_t opened = 0;
    pt_each(entry, &tree->entries) {
        if (!is_private(*entry, mask) || (mask && is_private(*entry, 0)) ||
            fstatat(tree->fd, (*entry)->path, &status, 0) < 0)
            continue;
        if (!(status.st_mode & S_IRGRP))
            return false;
        opened++;
    }
    return opened > 0;
}

bool pt_is_shared(const struct pt_tree *tree)
{
    return is_opened(tree, 0);
}

mode_t pt_umask_after(const struct pt_tree *tree, mode_t mask)
{
    return mask && is_opened(tree, mask) ? mask & ~(mode_t)(S_IRGRP | S_IXGRP) : mask;
}

bool pt_was_shared(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_error ignored; /* nothing is opened up on the word of a damaged tree */
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(arena, path, NULL, &ignored);
    return tree && pt_is_shared(tree);
}

bool pt_share_folders(const char *folder, const char *top, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    for (; pt_path_below(folder, top); folder = pt_path_parent(arena, folder)) {
        struct stat status;
        if (stat(folder, &status) < 0)
            return pt_fail_errno(err, "sharing %s", folder);
        if (!share_path(AT_FDCWD, folder, status.st_mode, err))
            return false;
    }
    return true;
}

static void copy_access(int from, int to)
{
    static const char *const names[] = { "system.posix_acl_access", "system.posix_acl_default" };
    struct stat old, new;
    if (fstat(from, &old) < 0 || fstat(to, &new) < 0)
        return;
    mode_t mode = (old.st_mode & 07777) | S_IRWXU;
    /* Any other group had what everyone has. */
    if (new.st_gid != old.st_gid && fchown(to, (uid_t)-1, old.st_gid) < 0)
        mode = (mode & ~(mode_t)(S_IRWXG | S_ISGID)) | (mode & S_IRWXO) << 3;
    for (size_t i = 0; i < PT_COUNT(names); i++) {
        char acl[4096];
        ssize_t size = fgetxattr(from, names[i], acl, sizeof acl);
        if (size > 0)
            fsetxattr(to, names[i], acl, (size_t)size, 0);
        else if (size < 0 && errno == ENODATA)
            fremovexattr(to, names[i]); /* it may have inherited one */
    }
    fchmod(to, mode);
}

void pt_copy_access(const char *from, const char *to)
{
    pt_auto(fd) int old = open(from, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    pt_auto(fd) int new = open(to, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    copy_access(old, new);
}

bool pt_keep_closed(int previous, int tree, const char *path, struct pt_error *err)
{
    const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    pt_auto(fd) int old = openat(previous, path, flags);
    if (old < 0)
        return true;
    pt_auto(fd) int new = openat(tree, path, flags);
    struct stat own, copied;
    if (new < 0 || fstat(new, &own) < 0)
        // cppcheck-suppress resourceLeak ; pt_auto closes it
        return pt_fail_errno(err, "%s", path);
    copy_access(old, new);
    if (fstat(new, &copied) < 0)
        return pt_fail_errno(err, "%s", path);
    mode_t mode = own.st_mode & (copied.st_mode | ~(mode_t)(S_IRWXG | S_IRWXO));
    return mode == copied.st_mode || fchmod(new, mode & 07777) == 0 ||
           pt_fail_errno(err, "setting the mode of %s", path);
}

void pt_warn_if_private(const pt_entries *entries, const char *remedy)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings paths = { 0 };
    pt_each(entry, entries)
        if (is_private(*entry, 0))
            pt_push(arena, &paths, (*entry)->path);
    if (paths.count)
        pt_warn("your group cannot read %s, as after umask 077; %s", pt_name_some(arena, &paths),
                remedy);
}
