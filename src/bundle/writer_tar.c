/* Plain tar, or tar through one of libarchive's filters. */
#include "ptpack/util/pool.h"
#include "writer.h"

static bool set_option(struct pt_sink *sink, const char *name, const char *value,
                       struct pt_error *err)
{
    int result = archive_write_set_filter_option(sink->archive, NULL, name, value);
    return pt_writer_check(sink, result, err);
}

/* So that the same env gives the same bytes, at any time and on any machine. */
static bool make_reproducible(struct pt_sink *sink, int filter, struct pt_error *err)
{
    if (filter == ARCHIVE_FILTER_GZIP)
        return set_option(sink, "timestamp", NULL, err);
    if (filter == ARCHIVE_FILTER_XZ) {
        /* xz gives the same bytes for any number of threads but one. */
        const char *threads = pt_format(sink->arena, "%zu", PT_MAX(pt_threads(), 2));
        return set_option(sink, "threads", threads, err);
    }
    return true;
}

static bool open_tar(struct pt_sink *sink, struct pt_error *err)
{
    if (!pt_writer_use_tar(sink, err))
        return false;
    int filter = sink->options.format->tar_filter;
    if (filter == ARCHIVE_FILTER_NONE)
        return true;
    if (!pt_writer_check(sink, archive_write_add_filter(sink->archive, filter), err))
        return false;
    return make_reproducible(sink, filter, err) && pt_writer_set_level(sink, err);
}

const struct pt_writer pt_tar_writer = {
    .open = open_tar,
};
