#include "disk_space.h"

#include <inttypes.h>
#include <sys/statvfs.h>

bool pt_check_disk_space(int fd, const struct pt_header *header, bool must_execute,
                         struct pt_error *err)
{
    struct statvfs disk;
    if (fstatvfs(fd, &disk) < 0)
        return true; /* it will show when we write */
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    /* File systems that have no limit, or keep no count, report a total of zero. */
    if (must_execute && (disk.f_flag & ST_NOEXEC))
        pt_error_set(err, PT_FAILED, "its file system is mounted noexec, so nothing there can run");
    else if (disk.f_blocks && free_bytes < header->size)
        pt_error_set(err, PT_FAILED, "no space: the env needs %s, and the disk has %s free",
                     pt_human_size(arena, header->size), pt_human_size(arena, free_bytes));
    else if (disk.f_files && disk.f_favail < header->entry_count)
        pt_error_set(err, PT_FAILED,
                     "out of inodes: the env has %" PRIu64 " files, and the disk takes %" PRIu64
                     " more",
                     header->entry_count, (uint64_t)disk.f_favail);
    else
        return true;
    return pt_hint(err, "Choose a folder on another file system.");
}
