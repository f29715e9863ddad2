/* A SquashFS image: tar, piped to mksquashfs. The state is that tool, while it runs. */
#include <sys/stat.h>

#include "ptpack/util/file.h"
#include "ptpack/util/pool.h"
#include "ptpack/util/process.h"
#include "writer.h"

static bool start_tool(struct pt_sink *sink, struct pt_error *err)
{
    const char *program = pt_find_needed_tool(sink->arena, sink->options.format->tool);
    if (!program)
        return pt_fail(err, PT_FAILED, "%s is no longer in PATH",
                       sink->options.format->tool->program);
    // clang-format off
    const char *argv[] = {
        program, "-", sink->output->staged_path, "-tar",
        "-noappend", "-quiet", "-no-progress", "-exit-on-error",
        "-all-root", "-root-mode", "755",
        "-mem", "256M",
        "-processors", pt_format(sink->arena, "%zu", pt_threads()),
        "-comp", "gzip", /* the one compression that every kernel mounts */
        "-Xcompression-level", pt_format(sink->arena, "%d", sink->options.level),
        NULL,
    };
    // clang-format on
    struct pt_tool *tool = pt_new(sink->arena, struct pt_tool);
    if (!pt_tool_start(tool, argv, err))
        return false;
    sink->state = tool;
    return true;
}

static bool wait_for_tool(struct pt_sink *sink, struct pt_error *err)
{
    struct pt_tool *tool = sink->state;
    sink->state = NULL;
    return pt_tool_finish(tool, err);
}

static bool open_image(struct pt_sink *sink, struct pt_error *err)
{
    return start_tool(sink, err) && pt_writer_use_tar(sink, err);
}

/* An image's files belong to root, so what their owner may read or run, all must. */
static int write_header(struct pt_sink *sink, const struct pt_entry *entry)
{
    mode_t mode = entry->mode;
    if (mode & S_IRUSR)
        mode |= S_IRGRP | S_IROTH;
    if (mode & S_IXUSR)
        mode |= S_IXGRP | S_IXOTH;
    archive_entry_set_perm(sink->member, mode);
    return archive_write_header(sink->archive, sink->member);
}

static bool write_to_tool(struct pt_sink *sink, const void *bytes, size_t size,
                          struct pt_error *err)
{
    const struct pt_tool *tool = sink->state;
    if (pt_write(tool->input, bytes, size, err))
        return true;
    /* If mksquashfs has died, its own words say more than our broken pipe. */
    struct pt_error tool_error = { 0 };
    if (!wait_for_tool(sink, &tool_error))
        *err = tool_error;
    return false;
}

static bool finish_image(struct pt_sink *sink, const struct pt_digest *manifest_sha256,
                         struct pt_error *err)
{
    (void)manifest_sha256;
    if (!wait_for_tool(sink, err))
        return false;
    struct stat status;
    if (stat(sink->output->staged_path, &status) < 0 || status.st_size == 0)
        return pt_fail(err, PT_FAILED, "%s wrote no image", sink->options.format->tool->program);
    return true;
}

static void drop_tool(struct pt_sink *sink)
{
    struct pt_error ignored = { 0 };
    wait_for_tool(sink, &ignored);
}

const struct pt_writer pt_squashfs_writer = {
    .open = open_image,
    .member = write_header,
    .write = write_to_tool,
    .finish = finish_image,
    .drop = drop_tool,
};
