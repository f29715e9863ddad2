#include "tracee.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "ptpack/util/file.h"

/* It divides every page size, so a piece never runs on into a page that is not mapped. */
enum {
    PIECE = 512
};

bool pt_tracee_read(const struct pt_tracee *tracee, uint64_t address, void *bytes, size_t size)
{
    struct iovec here = { bytes, size };
    struct iovec there = { (void *)(uintptr_t)address, size }; // NOLINT(performance-no-int-to-ptr)
    errno = EFAULT;
    return process_vm_readv(tracee->id, &here, 1, &there, 1, 0) == (ssize_t)size;
}

const char *pt_tracee_read_path(struct pt_arena *arena, const struct pt_tracee *tracee,
                                uint64_t address)
{
    char text[PATH_MAX];
    for (size_t done = 0; done < sizeof text;) {
        size_t size = PT_MIN(PIECE - (address + done) % PIECE, sizeof text - done);
        if (!pt_tracee_read(tracee, address + done, text + done, size))
            return NULL;
        if (memchr(text + done, '\0', size))
            return pt_strdup(arena, text);
        done += size;
    }
    errno = ENAMETOOLONG;
    return NULL;
}

const char *pt_tracee_file(struct pt_arena *arena, const struct pt_tracee *tracee, const char *name)
{
    return pt_format(arena, "/proc/%d/%s", tracee->id, name);
}

const char *pt_tracee_fd_link(struct pt_arena *arena, const struct pt_tracee *tracee, int fd)
{
    if (fd == AT_FDCWD)
        return pt_tracee_file(arena, tracee, "cwd");
    return pt_format(arena, "/proc/%d/fd/%d", tracee->id, fd);
}

const char *pt_tracee_fd_path(struct pt_arena *arena, const struct pt_tracee *tracee, int fd)
{
    const char *path = pt_read_link(arena, AT_FDCWD, pt_tracee_fd_link(arena, tracee, fd));
    return path && *path == '/' && !pt_ends_with(path, " (deleted)") ? path : NULL;
}

const char *pt_tracee_program(struct pt_arena *arena, const struct pt_tracee *tracee)
{
    const char *link = pt_tracee_file(arena, tracee, "exe");
    const char *path = pt_read_link(arena, AT_FDCWD, link);
    if (path && *path == '/')
        return path;
    return *tracee->started_as ? tracee->started_as : link;
}

static pid_t status_field(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? (pid_t)strtol(line + strlen(label), NULL, 10) : 0;
}

pid_t pt_tracee_maker(struct pt_arena *arena, const struct pt_tracee *tracee)
{
    const char *status =
        pt_read_text(arena, AT_FDCWD, pt_tracee_file(arena, tracee, "status")) ?: "";
    pid_t process = status_field(status, "\nTgid:");
    return process != tracee->id ? process : status_field(status, "\nPPid:");
}
