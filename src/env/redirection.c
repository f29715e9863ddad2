#include "redirection.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct outlets {
    struct pt_arena *arena;
    pt_file_ids files;
    pt_file_ids pipes;
};

static bool is_same(struct pt_file_id id, const struct stat *status)
{
    return id.device == status->st_dev && id.inode == status->st_ino;
}

static void add_outlet(struct outlets *outlets, const struct stat *status)
{
    if (!S_ISREG(status->st_mode) && !S_ISFIFO(status->st_mode))
        return;
    pt_file_ids *ids = S_ISREG(status->st_mode) ? &outlets->files : &outlets->pipes;
    pt_each(id, ids)
        if (is_same(*id, status))
            return;
    pt_push(outlets->arena, ids, (struct pt_file_id){ status->st_dev, status->st_ino });
}

/* What the shell left open, we have inherited too. */
static bool is_inherited(struct pt_arena *arena, const char *number, const struct stat *status)
{
    struct stat ours;
    return stat(pt_path_join(arena, "/proc/self/fd", number), &ours) == 0 &&
           ours.st_dev == status->st_dev && ours.st_ino == status->st_ino;
}

/* In a process's fd/, the mode of a link says what the descriptor was opened for. */
static void add_outlets_of(struct outlets *outlets, const char *descriptors)
{
    pt_strings numbers = pt_list_folder(outlets->arena, AT_FDCWD, descriptors);
    pt_each(number, &numbers) {
        const char *path = pt_path_join(outlets->arena, descriptors, *number);
        struct stat link, status;
        if (lstat(path, &link) == 0 && (link.st_mode & (S_IRUSR | S_IWUSR)) == S_IWUSR &&
            stat(path, &status) == 0 && !is_inherited(outlets->arena, *number, &status))
            add_outlet(outlets, &status);
    }
}

static void follow_pipe(struct outlets *outlets, struct pt_file_id id)
{
    struct pt_arena *arena = outlets->arena;
    /* Comparing the link's text touches no file of another process, which may be on a dead mount.
     */
    const char *name = pt_format(arena, "pipe:[%ju]", (uintmax_t)id.inode);
    pt_strings processes = pt_list_folder(arena, AT_FDCWD, "/proc");
    pt_each(process, &processes) {
        if (!isdigit((unsigned char)**process))
            continue;
        const char *descriptors = pt_format(arena, "/proc/%s/fd", *process);
        if (pt_equal(pt_read_link(arena, AT_FDCWD, pt_path_join(arena, descriptors, "0")), name))
            add_outlets_of(outlets, descriptors);
    }
}

pt_file_ids pt_redirected_files(struct pt_arena *arena)
{
    struct outlets outlets = { .arena = arena };
    struct stat status;
    if (fstat(STDOUT_FILENO, &status) == 0)
        add_outlet(&outlets, &status);
    if (fstat(STDERR_FILENO, &status) == 0)
        add_outlet(&outlets, &status);
    for (size_t i = 0; i < outlets.pipes.count; i++)
        follow_pipe(&outlets, outlets.pipes.items[i]);
    return outlets.files;
}
