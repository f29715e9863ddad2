#include "ptpack/tree/replace.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/file.h"

/* Others may not give files away, and some file systems have no owners or modes. */
static bool done_or_refused(int result)
{
    return result == 0 || errno == EPERM || errno == EINVAL || errno == EOPNOTSUPP ||
           errno == ENOSYS;
}

bool pt_copy_attributes(int fd, const struct stat *old, struct pt_error *err)
{
    const struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, old->st_mtim };
    uid_t owner = geteuid() == 0 ? old->st_uid : (uid_t)-1;
    mode_t kept = S_ISDIR(old->st_mode) ? 07777 : 0777;
    return (done_or_refused(fchown(fd, owner, old->st_gid)) &&
            done_or_refused(fchmod(fd, old->st_mode & kept)) && futimens(fd, times) == 0) ||
           pt_fail_errno(err, "setting the owner, mode and time");
}

static bool write_file(const struct pt_replacement *replacement, bool flush, struct pt_error *err)
{
    const struct pt_entry *entry = replacement->entry;
    int tree = replacement->tree;
    pt_auto(fd) int in = openat(tree, entry->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat old;
    if (in < 0 || fstat(in, &old) < 0)
        return pt_fail_errno(err, "opening");
    pt_auto(fd) int out = openat(tree, replacement->temp_path,
                                 O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old.st_mode & 0777);
    if (out < 0)
        // cppcheck-suppress resourceLeak ; pt_auto closes it
        return pt_fail_errno(err, "creating its new version");
    return pt_rewrite(entry, in, replacement->from, out, replacement->to, err) &&
           pt_copy_attributes(out, &old, err) && (!flush || pt_flush(out, err)) &&
           pt_close(&out, err);
}

static bool write_link(const struct pt_replacement *replacement, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const struct pt_entry *entry = replacement->entry;
    int tree = replacement->tree;
    struct stat old;
    if (fstatat(tree, entry->path, &old, AT_SYMLINK_NOFOLLOW) < 0 ||
        symlinkat(pt_relocated_link(arena, entry, replacement->to), tree, replacement->temp_path) <
            0)
        return pt_fail_errno(err, "creating its new version");
    /* Nothing goes by a symlink's time, and not every file system can set it. */
    const struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, old.st_mtim };
    utimensat(tree, replacement->temp_path, times, AT_SYMLINK_NOFOLLOW);
    return true;
}

bool pt_replacement_write(const struct pt_replacement *replacement, bool flush,
                          struct pt_error *err)
{
    bool written = replacement->entry->type == PT_ENTRY_SYMLINK
                       ? write_link(replacement, err)
                       : write_file(replacement, flush, err);
    return written || pt_wrap(err, "relocating %s", replacement->entry->path);
}

bool pt_replacement_rename(const struct pt_replacement *replacement, struct pt_error *err)
{
    const char *path = replacement->entry->path;
    return renameat(replacement->tree, replacement->temp_path, replacement->tree, path) == 0 ||
           pt_fail_errno(err, "replacing %s", path);
}
