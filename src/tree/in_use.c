#include "in_use.h"

#include <ctype.h>
#include <errno.h>
#include <linux/magic.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static const char *inode_key(struct pt_arena *arena, const struct stat *status)
{
    return pt_format(arena, "%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

static void add_files_of(struct pt_arena *arena, const char *pid, struct pt_open_files *files)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_auto(fd) int folder =
        open(pt_format(work, "/proc/%s/fd", pid), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    pt_strings numbers = pt_list_folder(work, folder, ".");
    pt_each(number, &numbers) {
        /* The link's own mode tells how the file was opened. */
        struct stat link, file;
        if (fstatat(folder, *number, &link, AT_SYMLINK_NOFOLLOW) < 0 || !(link.st_mode & S_IWUSR) ||
            fstatat(folder, *number, &file, 0) < 0 || !S_ISREG(file.st_mode))
            continue;
        const char *key = inode_key(arena, &file);
        pt_table_put(arena, &files->by_inode, key, key);
    }
}

struct pt_open_files pt_find_open_files(struct pt_arena *arena)
{
    struct pt_open_files files = { 0 };
    pt_strings names = pt_list_folder(arena, AT_FDCWD, "/proc");
    pt_each(name, &names)
        if (isdigit((unsigned char)**name))
            add_files_of(arena, *name, &files);
    return files;
}

/*
 * The kernel grants no read lease on a file that has a writer, which also finds those in other
 * containers. Network file systems refuse leases for other reasons too.
 */
static bool refuses_lease(int fd)
{
    struct statfs disk;
    if (fstatfs(fd, &disk) < 0 ||
        (disk.f_type != EXT4_SUPER_MAGIC && disk.f_type != XFS_SUPER_MAGIC &&
         disk.f_type != BTRFS_SUPER_MAGIC && disk.f_type != TMPFS_MAGIC &&
         disk.f_type != OVERLAYFS_SUPER_MAGIC))
        return false;
    /* A writer that comes while we hold it raises a signal, and SIGIO would end us. */
    if (fcntl(fd, F_SETSIG, SIGURG) < 0)
        return false;
    if (fcntl(fd, F_SETLEASE, F_RDLCK) < 0)
        return errno == EAGAIN;
    fcntl(fd, F_SETLEASE, F_UNLCK);
    return false;
}

bool pt_is_open_for_writing(const struct pt_open_files *files, int fd)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct stat status;
    if (fstat(fd, &status) == 0 && pt_table_get(&files->by_inode, inode_key(arena, &status)))
        return true;
    return refuses_lease(fd);
}

bool pt_is_log_name(const char *path)
{
    /* The likes of job.o123 are PBS's and Grid Engine's. */
    static const char *const names[] = {
        "*.log",        "*.LOG",      "*.log.[0-9]*", "*.out",         "*.err",
        "*.out.[0-9]*", "*.stdout",   "*.stderr",     "*.err.[0-9]*",  "*.[oe][0-9]*[0-9]",
        "*.[oe][0-9]",  "log",        "log.txt",      "*[-_.]log.txt", "stdout",
        "stderr",       "stdout.txt", "stderr.txt",   "*.tfevents.*",
    };
    if (pt_starts_with(path, "bin/") && !strchr(path, '.'))
        return false;
    for (size_t i = 0; i < PT_COUNT(names); i++)
        if (pt_glob_match(names[i], pt_path_name(path)))
            return true;
    /* In a package, a folder of this name holds code. */
    return !strstr(path, "-packages/") && !strstr(path, "node_modules/") &&
           !pt_ends_with(path, ".py") &&
           (pt_starts_with(path, "log/") || pt_starts_with(path, "logs/") ||
            strstr(path, "/log/") || strstr(path, "/logs/"));
}
