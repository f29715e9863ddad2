/* Reaching a system's files. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/elf/read.h"
#include "ptpack/system/system.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static const char *path_in_root(const struct pt_system *system, const char *path)
{
    if (pt_equal(system->root, "/"))
        return path;
    struct pt_arena *arena = system->arena;
    const char *reached = ""; /* below the root, and free of symlinks */
    const char *rest = path;
    for (unsigned links = 0; *rest;) {
        size_t length = strcspn(rest, "/");
        const char *name = pt_memdup(arena, rest, length);
        rest += length + strspn(rest + length, "/");
        if (pt_equal(name, "..")) {
            reached = pt_path_parent(arena, reached);
            continue;
        }
        if (pt_equal(name, "") || pt_equal(name, "."))
            continue;
        const char *next = pt_path_join(arena, reached, name);
        const char *target = pt_read_link(arena, AT_FDCWD, pt_path_join(arena, system->root, next));
        if (!target) {
            reached = next;
            continue;
        }
        if (++links > PT_MOST_SYMLINKS)
            return ""; /* which names no file */
        if (*target == '/')
            reached = "";
        rest = pt_path_join(arena, target, rest);
    }
    return pt_path_join(arena, system->root, reached);
}

bool pt_system_is_overlaid(const struct pt_system *system, const char *path)
{
    return system->overlay && pt_is_system_path(system->arena, path) &&
           pt_is_file(path_in_root(system->overlay, path));
}

const char *pt_system_path(const struct pt_system *system, const char *path)
{
    return path_in_root(pt_system_is_overlaid(system, path) ? system->overlay : system, path);
}

bool pt_system_has_file(const struct pt_system *system, const char *path)
{
    return pt_is_file(pt_system_path(system, path));
}

int pt_system_open_file(const struct pt_system *system, const char *path)
{
    const char *here = pt_system_path(system, path);
    struct stat status;
    if (stat(here, &status) < 0)
        return -1;
    /* Opening a FIFO would hang, and opening a device may act on it. */
    if (!S_ISREG(status.st_mode)) {
        errno = ENOENT;
        return -1;
    }
    return open(here, O_RDONLY | O_CLOEXEC);
}

const struct pt_elf_facts *pt_system_read_elf(const struct pt_system *system, const char *path)
{
    pt_auto(fd) int fd = pt_system_open_file(system, path);
    if (fd >= 0)
        return pt_elf_read_outline(system->arena, fd);
    /* The loader passes over these too. */
    int errnum = errno;
    if (errnum == ENOENT || errnum == ENOTDIR || errnum == EACCES || errnum == ELOOP ||
        errnum == ENAMETOOLONG)
        return NULL;
    struct pt_elf_facts *facts = pt_new(system->arena, struct pt_elf_facts);
    *facts = (struct pt_elf_facts){ .defect = "it could not be read", .errnum = errnum };
    return facts;
}

const char *pt_system_beside_libc(const struct pt_system *system, const char *libc_folder,
                                  const char *name)
{
    const char *path = pt_path_join(system->arena, libc_folder, name);
    if (access(pt_system_path(system, path), F_OK) == 0)
        return path;
    /* Where /lib is a folder of its own, all but glibc's own libraries lie below /usr. */
    return pt_format(system->arena, "/usr%s", path);
}

bool pt_system_has_program(const struct pt_system *system, const char *name)
{
    return pt_system_has_file(system, pt_path_join(system->arena, "/usr/bin", name)) ||
           pt_system_has_file(system, pt_path_join(system->arena, "/bin", name));
}
