#include "ptpack/util/file.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ptpack/util/interrupt.h"
#include "ptpack/util/path.h"

enum {
    COPY_CHUNK = 256 * 1024,
    FRESH_SECONDS = 60,
};

void pt_fd_drop(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

bool pt_close(int *fd, struct pt_error *err)
{
    int result = close(*fd);
    *fd = -1;
    return result == 0 || pt_fail_errno(err, "closing");
}

bool pt_flush(int fd, struct pt_error *err)
{
    return fsync(fd) == 0 || errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP ||
           pt_fail_errno(err, "flushing");
}

bool pt_flush_folder(int dir, const char *path, struct pt_error *err)
{
    const char *name = *path ? path : ".";
    pt_auto(fd) int fd = openat(dir, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return pt_fail_errno(err, "opening %s", name);
    return pt_flush(fd, err) || pt_wrap(err, "%s", name);
}

/* Whether a call that gave `result` may be followed by another. */
static bool may_go_on(ssize_t result, const char *doing, struct pt_error *err)
{
    if (result < 0 && errno != EINTR)
        return pt_fail_errno(err, "%s", doing);
    return pt_not_interrupted(err);
}

/* For a pipe that another process has made non-blocking. Gives 0 once it is ready, or -1. */
static int wait_until_ready(int fd, short event)
{
    return poll(&(struct pollfd){ .fd = fd, .events = event }, 1, -1) < 0 ? -1 : 0;
}

ssize_t pt_read(int fd, void *bytes, size_t size, struct pt_error *err)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = read(fd, (char *)bytes + done, size - done);
        bool has_waited = got < 0 && errno == EAGAIN && wait_until_ready(fd, POLLIN) == 0;
        if (!may_go_on(has_waited ? 0 : got, "reading", err))
            return -1;
        if (got == 0)
            break;
        if (got > 0)
            done += (size_t)got;
    }
    return (ssize_t)done;
}

bool pt_read_at(int fd, void *bytes, size_t size, uint64_t offset, struct pt_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return pt_fail(err, PT_FAILED, "the file ends early");
        if (!may_go_on(got, "reading", err))
            return false;
        done += (size_t)PT_MAX(got, 0);
    }
    return true;
}

bool pt_write(int fd, const void *bytes, size_t size, struct pt_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = write(fd, (const char *)bytes + done, size - done);
        if (put < 0 && errno == EAGAIN)
            put = wait_until_ready(fd, POLLOUT);
        if (!may_go_on(put, "writing", err))
            return false;
        done += (size_t)PT_MAX(put, 0);
    }
    return true;
}

bool pt_write_at(int fd, const void *bytes, size_t size, uint64_t offset, struct pt_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (!may_go_on(put, "writing", err))
            return false;
        done += (size_t)PT_MAX(put, 0);
    }
    return true;
}

bool pt_copy(int from, int to, struct pt_error *err)
{
    pt_auto(heap) char *chunk = pt_malloc(COPY_CHUNK);
    for (ssize_t got = COPY_CHUNK; got == COPY_CHUNK;) {
        got = pt_read(from, chunk, COPY_CHUNK, err);
        if (got < 0 || !pt_write(to, chunk, (size_t)got, err))
            return false;
    }
    return true;
}

bool pt_read_file(int dir, const char *path, size_t limit, struct pt_buffer *content,
                  struct pt_error *err)
{
    /* A FIFO that nobody writes to then reads as empty, where it would block for ever. */
    pt_auto(fd) int fd = openat(dir, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || (!S_ISREG(status.st_mode) && fcntl(fd, F_SETFL, 0) < 0))
        return pt_fail_errno(err, "%s", path);
    /* Pipes and files in /proc have no size to go by. */
    size_t chunk = PT_MAX((size_t)status.st_size + 1, 16384);
    for (size_t total = 0; total <= limit && (size_t)status.st_size <= limit; total += chunk) {
        ssize_t got = pt_read(fd, pt_buffer_reserve(content, chunk), chunk, err);
        if (got < 0)
            return pt_wrap(err, "%s", path);
        content->size += (size_t)got;
        content->bytes[content->size] = '\0';
        if ((size_t)got < chunk && total + (size_t)got <= limit)
            return true;
    }
    return pt_fail(err, PT_FAILED, "%s: larger than the limit of %zu bytes", path, limit);
}

char *pt_read_text(struct pt_arena *arena, int dir, const char *path)
{
    pt_auto(buffer) struct pt_buffer content = { 0 };
    struct pt_error ignored = { 0 };
    if (!pt_read_file(dir, path, 16 * PT_MIB, &content, &ignored))
        return NULL;
    return pt_memdup(arena, content.bytes, content.size);
}

char *pt_read_text_in(struct pt_arena *arena, const char *folder, const char *name)
{
    return pt_read_text(arena, AT_FDCWD, pt_path_join(arena, folder, name));
}

bool pt_write_file(int dir, const char *path, const void *bytes, size_t size, mode_t mode,
                   struct pt_error *err)
{
    pt_auto(fd) int fd = openat(dir, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return pt_fail_errno(err, "creating %s", path);
    return (pt_write(fd, bytes, size, err) && pt_close(&fd, err)) || pt_wrap(err, "%s", path);
}

bool pt_read_folder(struct pt_arena *arena, int dir, const char *path, pt_strings *names,
                    struct pt_error *err)
{
    struct dirent **found = NULL;
    int count = scandirat(dir, path, &found, NULL, NULL);
    *names = (pt_strings){ 0 };
    if (count < 0)
        return pt_fail_errno(err, "reading the folder %s", path);
    for (int i = 0; i < count; i++) {
        if (pt_path_is_plain(found[i]->d_name))
            pt_push(arena, names, pt_strdup(arena, found[i]->d_name));
        free(found[i]);
    }
    free(found);
    pt_strings_sort(names);
    return true;
}

pt_strings pt_list_folder(struct pt_arena *arena, int dir, const char *path)
{
    pt_strings names;
    struct pt_error ignored = { 0 };
    pt_read_folder(arena, dir, path, &names, &ignored);
    return names;
}

bool pt_make_folders(const char *path, mode_t mode, struct pt_error *err)
{
    if (!*path || pt_is_folder(path))
        return true;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    if (!pt_make_folders(pt_path_parent(arena, path), mode, err))
        return false;
    if (mkdir(path, mode) == 0 || (errno == EEXIST && pt_is_folder(path)))
        return true;
    return pt_fail_errno(err, "creating %s", path);
}

void pt_touch(int dir, const char *path)
{
    struct stat status;
    if (fstatat(dir, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        llabs(time(NULL) - status.st_mtime) >= FRESH_SECONDS)
        utimensat(dir, path, NULL, AT_SYMLINK_NOFOLLOW);
}

/* Goes on after a failure, and reports the first. */
static bool empty_folder(int folder, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings names = pt_list_folder(arena, folder, ".");
    bool emptied = true;
    pt_each(name, &names)
        if (!pt_remove_tree(folder, *name, emptied ? err : pt_new(arena, struct pt_error)))
            emptied = false;
    return emptied;
}

bool pt_remove_tree(int dir, const char *path, struct pt_error *err)
{
    if (unlinkat(dir, path, 0) == 0 || errno == ENOENT)
        return true;
    /* rmdir gives EBUSY for a mount point of any kind, full or empty, so none is entered. */
    if (errno == EISDIR && unlinkat(dir, path, AT_REMOVEDIR) == 0)
        return true;
    if (errno == EBUSY)
        return pt_fail(err, PT_FAILED, "leaving %s alone: it is a mount point, or in use", path);
    if (errno != ENOTEMPTY && errno != EEXIST)
        return errno == ENOENT || pt_fail_errno(err, "removing %s", path);
    fchmodat(dir, path, 0700, 0);
    pt_auto(fd) int folder = openat(dir, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return errno == ENOENT || pt_fail_errno(err, "removing %s", path);
    if (!empty_folder(folder, err))
        return pt_wrap(err, "in %s", path);
    return unlinkat(dir, path, AT_REMOVEDIR) == 0 || errno == ENOENT ||
           pt_fail_errno(err, "removing %s", path);
}

bool pt_is_mount_point(int dir, const char *path)
{
#ifdef STATX_ATTR_MOUNT_ROOT
    struct statx extended;
    if (statx(dir, path, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT, 0, &extended) == 0 &&
        (extended.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT))
        return extended.stx_attributes & STATX_ATTR_MOUNT_ROOT;
#endif
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *parent = pt_path_join(arena, pt_path_parent(arena, path), ".");
    struct stat own, parents;
    if (fstatat(dir, path, &own, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISDIR(own.st_mode) ||
        fstatat(dir, parent, &parents, 0) < 0)
        return false;
    /*
     * A bind mount may share its parent's device. Renaming "." always fails, but the kernel
     * compares the two mounts first, so it fails with EXDEV only if they differ.
     */
    return own.st_dev != parents.st_dev ||
           (renameat(dir, pt_path_join(arena, path, "."), dir, parent) < 0 && errno == EXDEV);
}

bool pt_lies_in(const char *path, const char *folder)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(fd) int fd = open(folder, O_PATH | O_CLOEXEC);
    const char *real = NULL;
    for (const char *part = pt_absolute_path(arena, path); !real;
         part = pt_path_parent(arena, part))
        real = pt_real_path(arena, part);
    for (; !pt_is_same_file(fd, real); real = pt_path_parent(arena, real))
        if (pt_equal(real, "/"))
            return false;
    return true;
}

bool pt_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool pt_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool pt_is_same_file(int fd, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

char *pt_real_path(struct pt_arena *arena, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? pt_strdup(arena, real) : NULL;
}

char *pt_read_link(struct pt_arena *arena, int dir, const char *path)
{
    char target[PATH_MAX];
    ssize_t size = readlinkat(dir, path, target, sizeof target);
    return size < 0 ? NULL : pt_memdup(arena, target, (size_t)size);
}

char *pt_absolute_path(struct pt_arena *arena, const char *path)
{
    /* It gives $PWD where that is right: the name by which the user knows the folder. */
    pt_auto(heap) char *current = *path == '/' ? NULL : get_current_dir_name();
    pt_strings names = pt_split(arena, pt_path_join(arena, current ? current : "", path), '/');
    char *whole = pt_strdup(arena, "/");
    pt_each(name, &names) {
        const char *real = pt_equal(*name, "..") ? pt_real_path(arena, whole) : NULL;
        whole = pt_path_fold(arena, pt_path_join(arena, real ? real : whole, *name));
    }
    return whole;
}

const char *pt_temp_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}
