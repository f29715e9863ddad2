#include "in_use.h"

#include <errno.h>
#include <linux/magic.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "ptpack/util/descriptors.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/table.h"

struct pt_open_files {
    struct pt_arena *arena;
    pthread_mutex_t lock;
    bool is_filled;
    struct pt_table by_inode; /* those that /proc shows as open for writing */
};

struct pt_open_files *pt_open_files_new(struct pt_arena *arena)
{
    struct pt_open_files *files = pt_new(arena, struct pt_open_files);
    *files = (struct pt_open_files){ .arena = arena, .lock = PTHREAD_MUTEX_INITIALIZER };
    return files;
}

static const char *inode_key(struct pt_arena *arena, dev_t device, ino_t inode)
{
    return pt_format(arena, "%ju:%ju", (uintmax_t)device, (uintmax_t)inode);
}

static void add_files_of(struct pt_open_files *files, const char *folder)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_descriptors writing = pt_writing_descriptors(work, folder);
    pt_each(each, &writing) {
        if (!S_ISREG(each->file.st_mode))
            continue;
        const char *key = inode_key(files->arena, each->file.st_dev, each->file.st_ino);
        pt_table_put(files->arena, &files->by_inode, key, key);
    }
}

static void fill_once(struct pt_open_files *files)
{
    pthread_mutex_lock(&files->lock);
    if (!files->is_filled) {
        pt_strings folders = pt_descriptor_folders(files->arena);
        pt_each(folder, &folders)
            add_files_of(files, *folder);
        files->is_filled = true;
    }
    pthread_mutex_unlock(&files->lock);
}

bool pt_has_visible_writer(struct pt_open_files *files, dev_t device, ino_t inode)
{
    fill_once(files);
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    return pt_table_get(&files->by_inode, inode_key(arena, device, inode)) != NULL;
}

bool pt_is_on_local_disk(int fd)
{
    struct statfs disk;
    return fstatfs(fd, &disk) == 0 &&
           (disk.f_type == EXT4_SUPER_MAGIC || disk.f_type == XFS_SUPER_MAGIC ||
            disk.f_type == BTRFS_SUPER_MAGIC || disk.f_type == TMPFS_MAGIC ||
            disk.f_type == OVERLAYFS_SUPER_MAGIC);
}

bool pt_is_open_for_writing(struct pt_open_files *files, int fd)
{
    /*
     * The kernel grants no read lease on a file that has a writer, even in another container. One
     * that comes while we hold the lease raises a signal, and SIGIO would end us.
     */
    if (pt_is_on_local_disk(fd) && fcntl(fd, F_SETSIG, SIGURG) == 0) {
        if (fcntl(fd, F_SETLEASE, F_RDLCK) == 0) {
            fcntl(fd, F_SETLEASE, F_UNLCK);
            return false;
        }
        if (errno == EAGAIN)
            return true;
    }
    struct stat status;
    return fstat(fd, &status) == 0 && pt_has_visible_writer(files, status.st_dev, status.st_ino);
}

bool pt_is_open_elsewhere(int fd)
{
    /* A write lease is granted only on a file that nobody else has open, running or mapped. */
    if (fcntl(fd, F_SETSIG, SIGURG) < 0)
        return false;
    if (fcntl(fd, F_SETLEASE, F_WRLCK) < 0)
        return errno == EAGAIN;
    fcntl(fd, F_SETLEASE, F_UNLCK);
    return false;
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
    if (pt_any_glob_matches(names, PT_COUNT(names), pt_path_name(path)))
        return true;
    /* In a package, a folder of this name holds code. */
    return !strstr(path, "-packages/") && !strstr(path, "node_modules/") &&
           !pt_ends_with(path, ".py") &&
           (pt_starts_with(path, "log/") || pt_starts_with(path, "logs/") ||
            strstr(path, "/log/") || strstr(path, "/logs/"));
}
