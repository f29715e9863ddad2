#include "ptpack/bundle/output.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/path.h"

static bool use_stream(struct pt_output *output, int fd, struct pt_error *err)
{
    output->fd = fd;
    if (fd < 0)
        return pt_fail_errno(err, "%s", output->name);
    if (!isatty(fd))
        return true;
    pt_error_set(err, PT_USAGE, "%s is a terminal, and a bundle is never written to one",
                 output->name);
    return pt_hint(err, "Pipe it somewhere, or name a file with -o.");
}

static bool check_absent(const struct pt_output *output, struct pt_error *err)
{
    struct stat status;
    if (output->force || lstat(output->path, &status) < 0)
        return true;
    pt_error_set(err, PT_FAILED, "%s already exists", output->name);
    return pt_hint(err, "Add -f to replace it.");
}

static bool resolve(struct pt_output *output, struct pt_error *err)
{
    struct pt_arena *arena = output->arena;
    const char *name = output->name;
    if (pt_equal(name, "-") || pt_equal(name, "/dev/stdout")) {
        output->name = "standard output";
        return use_stream(output, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), err);
    }
    struct stat status;
    if (stat(name, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)))
        return use_stream(output, open(name, O_WRONLY | O_NOCTTY | O_CLOEXEC), err);
    if (pt_ends_with(name, "/") || (access(name, F_OK) == 0 && !pt_is_file(name)))
        return pt_fail(err, PT_FAILED, "%s is a folder or a device; -o takes a file's name", name);

    const char *folder = pt_path_parent(arena, pt_absolute_path(arena, name));
    const char *real_folder = pt_real_path(arena, folder);
    if (!real_folder)
        return pt_fail_errno(err, "cannot write in %s", folder);
    output->path = pt_path_join(arena, real_folder, pt_path_name(name));
    return check_absent(output, err);
}

struct pt_output *pt_output_new(struct pt_arena *arena, const char *name, bool force,
                                struct pt_error *err)
{
    struct pt_output *output = pt_new(arena, struct pt_output);
    *output = (struct pt_output){ .arena = arena, .name = name, .force = force, .fd = -1 };
    if (!resolve(output, err))
        pt_output_drop(&output);
    return output;
}

bool pt_output_begin(struct pt_output *output, mode_t mode, struct pt_error *err)
{
    struct pt_arena *arena = output->arena;
    /* A stream has no file to stage, but packing needs the scratch space all the same. */
    if (!output->path) {
        output->stage = pt_stage_begin(pt_path_join(arena, pt_temp_folder(), "stream"), err);
        return output->stage != NULL;
    }
    output->stage = pt_stage_begin(output->path, err);
    if (!output->stage)
        return false;
    output->staged_path = pt_path_join(arena, pt_stage_path(output->stage), "output");
    output->fd = open(output->staged_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return output->fd >= 0 || pt_fail_errno(err, "creating %s", output->name);
}

bool pt_output_publish(struct pt_output *output, struct pt_error *err)
{
    if (!pt_flush(output->fd, err) || !pt_close(&output->fd, err))
        return pt_wrap(err, "%s", output->name);
    if (!output->path)
        return true;
    if (!pt_not_interrupted(err) || !check_absent(output, err))
        return false;
    if (rename(output->staged_path, output->path) < 0)
        return pt_fail_errno(err, "creating %s", output->name);
    return true;
}

void pt_output_drop(struct pt_output **output)
{
    if (!*output)
        return;
    pt_fd_drop(&(*output)->fd);
    pt_stage_drop(&(*output)->stage);
    *output = NULL;
}
