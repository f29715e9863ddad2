#include "ptpack/bundle/output_format.h"

#include <archive.h>
#include <string.h>

#include "ptpack/util/log.h"
#include "ptpack/util/text.h"

static const struct pt_format formats[] = {
    { "tar.zst", "tzst", PT_CONTAINER_BUNDLE, ARCHIVE_FILTER_NONE, 1, 19 },
    { "run", "run", PT_CONTAINER_RUN, ARCHIVE_FILTER_NONE, 1, 19 },
    { "tar", "tar", PT_CONTAINER_TAR, ARCHIVE_FILTER_NONE, 0, 9 },
    { "tar.gz", "tgz", PT_CONTAINER_TAR, ARCHIVE_FILTER_GZIP, 0, 9 },
    { "tar.bz2", "tbz2", PT_CONTAINER_TAR, ARCHIVE_FILTER_BZIP2, 1, 9 },
    { "tar.xz", "txz", PT_CONTAINER_TAR, ARCHIVE_FILTER_XZ, 0, 9 },
    { "zip", "zip", PT_CONTAINER_ZIP, ARCHIVE_FILTER_NONE, 0, 9 },
    { "squashfs", "sqsh", PT_CONTAINER_SQUASHFS, ARCHIVE_FILTER_NONE, 1, 9 },
};

static const struct pt_format *find_format(const char *name)
{
    for (size_t i = 0; i < PT_COUNT(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0 || strcasecmp(name, formats[i].alias) == 0)
            return &formats[i];
    return NULL;
}

static const struct pt_format *infer_format(const char *output)
{
    for (const char *dot = strchr(output, '.'); dot; dot = strchr(dot + 1, '.'))
        if (find_format(dot + 1))
            return find_format(dot + 1);
    static const char *const misleading[] = {
        ".gz", ".bz2", ".xz", ".lz4", ".7z", ".sif", ".parcel"
    };
    for (size_t i = 0; i < PT_COUNT(misleading); i++)
        if (pt_ends_with(output, misleading[i]))
            pt_warn("%s will be a tar.zst bundle, whatever its name; see --format", output);
    return &formats[0];
}

const struct pt_format *pt_format_choose(const char *name, const char *output, struct pt_error *err)
{
    if (!name || pt_equal(name, "infer"))
        return infer_format(output ? output : "");
    const struct pt_format *format = find_format(name);
    if (format)
        return format;
    pt_auto(buffer) struct pt_buffer known = { 0 };
    for (size_t i = 0; i < PT_COUNT(formats); i++)
        pt_buffer_printf(&known, "%s%s", i ? ", " : "", formats[i].name);
    pt_error_set(err, PT_USAGE, "unknown format '%s'; the formats are %s", name, known.bytes);
    return NULL;
}

bool pt_format_is_export(const struct pt_format *format)
{
    return format->container != PT_CONTAINER_BUNDLE && format->container != PT_CONTAINER_RUN;
}
