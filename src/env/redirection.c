#include "redirection.h"

#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/util/descriptors.h"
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

static void add_outlets_of(struct outlets *outlets, const char *folder)
{
    pt_descriptors writing = pt_writing_descriptors(outlets->arena, folder);
    pt_each(each, &writing)
        if (!each->also_reads && !is_inherited(outlets->arena, each->number, &each->file))
            add_outlet(outlets, &each->file);
}

static void follow_pipe(struct outlets *outlets, struct pt_file_id id)
{
    struct pt_arena *arena = outlets->arena;
    /* Comparing the link's text touches no file of another process, which may be on a dead mount.
     */
    const char *name = pt_format(arena, "pipe:[%ju]", (uintmax_t)id.inode);
    pt_strings folders = pt_descriptor_folders(arena);
    pt_each(folder, &folders)
        if (pt_equal(pt_read_link(arena, AT_FDCWD, pt_path_join(arena, *folder, "0")), name))
            add_outlets_of(outlets, *folder);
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
