#include "ptpack/env/content.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ptpack/util/file.h"

static int64_t nanoseconds(struct timespec time)
{
    /* Times far from today wrap around, which does no harm to a test for equality. */
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

static struct pt_stamp stamp_of(const struct stat *status)
{
    return (struct pt_stamp){
        .device = status->st_dev,
        .inode = status->st_ino,
        .size = (uint64_t)status->st_size,
        .mtime_ns = nanoseconds(status->st_mtim),
        .ctime_ns = nanoseconds(status->st_ctim),
        .has_other_links = S_ISREG(status->st_mode) && status->st_nlink > 1,
    };
}

void pt_file_set_source(struct pt_file *file, const char *source, const struct stat *status)
{
    file->source = source;
    file->stamp = stamp_of(status);
    if (S_ISDIR(status->st_mode))
        file->entry.type = PT_ENTRY_FOLDER;
    else if (S_ISLNK(status->st_mode))
        file->entry.type = PT_ENTRY_SYMLINK;
    else
        file->entry.type = PT_ENTRY_FILE;
    file->entry.mode = status->st_mode & 0777;
    file->entry.size = file->entry.type == PT_ENTRY_FILE ? file->stamp.size : 0;
    file->entry.mtime = status->st_mtime;
    file->entry.link = NULL;
}

bool pt_file_follow(struct pt_arena *arena, struct pt_file *file)
{
    struct stat status;
    const char *real = pt_real_path(arena, file->source);
    if (!real || stat(real, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    pt_file_set_source(file, real, &status);
    return true;
}

void pt_file_set_text(struct pt_file *file, const char *text)
{
    file->content = text;
    file->entry.size = strlen(text);
    file->hashed = false;
    file->stamp.has_other_links = false;
}

static int open_content(const struct pt_file *file, struct pt_error *err)
{
    int fd = memfd_create("content", MFD_CLOEXEC);
    if (fd < 0) {
        pt_error_set_errno(err, "holding %s in memory", file->entry.path);
    } else if (!pt_write_at(fd, file->content, file->entry.size, 0, err)) {
        pt_error_prepend(err, "holding %s in memory", file->entry.path);
        pt_fd_drop(&fd);
    }
    return fd;
}

int pt_file_open(const struct pt_file *file, struct pt_error *err)
{
    if (file->content)
        return open_content(file, err);
    const char *path = file->copy ? file->copy : file->source;
    /* Without O_NONBLOCK, a FIFO that has taken the file's place would hang us. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        pt_error_set_errno(err, "cannot read %s", path);
        if (err->errnum == EACCES)
            pt_error_set_hint(err, "Make it readable, or leave it out with --exclude.");
    }
    return fd;
}

static bool fail_changed(const struct pt_file *file, struct pt_error *err)
{
    pt_error_set(err, PT_FAILED, "%s changed while it was being packed", file->source);
    return pt_hint(err, "Stop what is writing to it, or leave it out with --exclude.");
}

static bool read_status_if_unchanged(const struct pt_file *file, int fd, struct stat *status,
                                     struct pt_error *err)
{
    if (fstat(fd, status) < 0)
        return pt_fail_errno(err, "cannot read %s", file->source);
    const struct pt_stamp *then = &file->stamp, now = stamp_of(status);
    /* Making or removing another env from the same package cache moves a shared file's ctime. */
    bool is_shared = then->has_other_links || now.has_other_links;
    if (now.inode == then->inode && now.size == then->size && now.mtime_ns == then->mtime_ns &&
        (is_shared || now.ctime_ns == then->ctime_ns))
        return true;
    return fail_changed(file, err);
}

bool pt_file_check_unchanged(const struct pt_file *file, int fd, struct pt_error *err)
{
    struct stat status;
    return file->content || file->copy || read_status_if_unchanged(file, fd, &status, err);
}

bool pt_file_check_as_hashed(struct pt_file *file, int fd, struct pt_error *err)
{
    if (file->content || file->copy)
        return true;
    struct stat status;
    if (!read_status_if_unchanged(file, fd, &status, err))
        return false;
    int64_t ctime_ns = nanoseconds(status.st_ctim);
    if (ctime_ns == file->stamp.ctime_ns)
        return true;
    /* The first thread to see this ctime answers for all, as its failure ends the pack. */
    if (atomic_exchange(&file->rehashed_ctime_ns, ctime_ns) == ctime_ns)
        return true;
    /* Only the bytes tell a new link from an edit whose time was set back. */
    struct pt_digest now;
    lseek(fd, 0, SEEK_SET);
    if (!pt_sha256_fd(fd, &now, err))
        return pt_wrap(err, "%s", file->source);
    return pt_digest_equal(&now, &file->entry.sha256) || fail_changed(file, err);
}

bool pt_file_hash(struct pt_file *file, struct pt_error *err)
{
    if (file->hashed)
        return true;
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    if (!pt_sha256_fd(fd, &file->entry.sha256, err))
        return pt_wrap(err, "%s", file->source ? file->source : file->entry.path);
    file->hashed = pt_file_check_unchanged(file, fd, err);
    return file->hashed;
}

const struct pt_claim *pt_file_vouched(const struct pt_file *file)
{
    const struct pt_claim *vouched = NULL;
    for (const struct pt_claim *claim = file->claims; claim && file->hashed; claim = claim->next)
        if (pt_digest_equal(&claim->sha256_in_prefix, &file->entry.sha256) &&
            (!vouched || claim->had_placeholder))
            vouched = claim;
    return vouched;
}
