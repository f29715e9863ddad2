#include "create.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/file.h"
#include "ptpack/util/pool.h"

struct pass {
    int tree;
    const pt_entries *entries;
    const struct pt_placement *placement;
};

/* The access time stays today's, as scratch space is purged by it. */
#define TIMES_OF(entry)                                                                            \
    ((struct timespec[]){ { .tv_nsec = UTIME_OMIT }, { .tv_sec = (entry)->mtime } })

static bool cannot_create(const struct pt_entry *entry, struct pt_error *err)
{
    if (errno != EEXIST)
        return pt_fail_errno(err, "creating %s", entry->path);
    pt_error_set(err, PT_FAILED,
                 "%s clashes with another name in the env: this file system folds letter case",
                 entry->path);
    return pt_hint(
        err,
        "Unpack on another file system, or on the laptop, pack with --exclude for one of them.");
}

bool pt_create_folder(int tree, const struct pt_entry *entry, struct pt_error *err)
{
    return mkdirat(tree, entry->path, entry->mode | S_IRWXU) == 0 || cannot_create(entry, err);
}

int pt_create_file(int tree, const struct pt_entry *entry, struct pt_error *err)
{
    int fd =
        openat(tree, entry->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, entry->mode | S_IRUSR);
    if (fd < 0)
        cannot_create(entry, err);
    return fd;
}

bool pt_finish_file(int *fd, const struct pt_entry *entry, struct pt_error *err)
{
    if (futimens(*fd, TIMES_OF(entry)) < 0)
        return pt_fail_errno(err, "setting the time of %s", entry->path);
    return pt_close(fd, err) || pt_wrap(err, "%s", entry->path);
}

static bool create_hard_link(void *context, size_t index, struct pt_error *err)
{
    const struct pass *pass = context;
    const struct pt_entry *entry = pass->entries->items[index];
    if (entry->type != PT_ENTRY_HARDLINK ||
        linkat(pass->tree, entry->link, pass->tree, entry->path, 0) == 0)
        return true;
    /* BeeGFS, for one, refuses links between folders. */
    pt_auto(fd) int in = openat(pass->tree, entry->link, O_RDONLY | O_CLOEXEC);
    if (in < 0 && errno == ENOENT && pt_entry_is_bytecode(entry))
        return true; /* a delta dropped it */
    if (in < 0)
        return pt_fail_errno(err, "copying %s", entry->link);
    pt_auto(fd) int out = pt_create_file(pass->tree, entry, err);
    return out >= 0 && (pt_copy(in, out, err) || pt_wrap(err, "%s", entry->path)) &&
           pt_finish_file(&out, entry, err);
}

static bool create_symlink(void *context, size_t index, struct pt_error *err)
{
    const struct pass *pass = context;
    const struct pt_entry *entry = pass->entries->items[index];
    if (entry->type != PT_ENTRY_SYMLINK)
        return true;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *target = pt_relocated_link(arena, entry, pass->placement);
    return symlinkat(target, pass->tree, entry->path) == 0 || cannot_create(entry, err);
}

bool pt_create_links(int tree, const pt_entries *entries, const struct pt_placement *placement,
                     struct pt_error *err)
{
    struct pass pass = { tree, entries, placement };
    return pt_parallel(entries->count, create_hard_link, &pass, err) &&
           pt_parallel(entries->count, create_symlink, &pass, err);
}

static bool set_folder_time(void *context, size_t index, struct pt_error *err)
{
    const struct pass *pass = context;
    const struct pt_entry *entry = pass->entries->items[index];
    return entry->type != PT_ENTRY_FOLDER ||
           utimensat(pass->tree, entry->path, TIMES_OF(entry), 0) == 0 ||
           pt_fail_errno(err, "setting the time of %s", entry->path);
}

bool pt_finish_folders(int tree, const pt_entries *entries, bool set_times, struct pt_error *err)
{
    struct pass pass = { .tree = tree, .entries = entries };
    if (set_times && !pt_parallel(entries->count, set_folder_time, &pass, err))
        return false;
    pt_each(each, entries) {
        const struct pt_entry *entry = *each;
        struct stat status;
        /* Only the one bit goes: the umask and what the folder inherited still hold. */
        if (entry->type == PT_ENTRY_FOLDER && !(entry->mode & S_IWUSR) &&
            (fstatat(tree, entry->path, &status, 0) < 0 ||
             fchmodat(tree, entry->path, status.st_mode & 07777 & ~S_IWUSR, 0) < 0))
            return pt_fail_errno(err, "setting the mode of %s", entry->path);
    }
    return true;
}
