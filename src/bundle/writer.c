#include "writer.h"

bool pt_writer_check(const struct pt_sink *sink, la_ssize_t result, struct pt_error *err)
{
    if (sink->write_error.status != PT_OK) {
        *err = sink->write_error;
        return false;
    }
    if (result >= 0)
        return true;
    const char *cause = archive_error_string(sink->archive);
    return pt_fail(err, PT_FAILED, "%s", cause ? cause : "libarchive failed");
}

bool pt_writer_use_tar(struct pt_sink *sink, struct pt_error *err)
{
    /* In gnutar, names are bytes; pax would convert them. */
    return pt_writer_check(sink, archive_write_set_format_gnutar(sink->archive), err);
}

bool pt_writer_set_level(struct pt_sink *sink, struct pt_error *err)
{
    const char *level = pt_format(sink->arena, "%d", sink->options.level);
    int result = archive_write_set_option(sink->archive, NULL, "compression-level", level);
    return pt_writer_check(sink, result, err);
}
