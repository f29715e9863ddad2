/* The kinds of file that pack can write. */
#pragma once

#include "ptpack/util/error.h"

enum pt_container {
    PT_CONTAINER_BUNDLE,
    PT_CONTAINER_RUN,
    PT_CONTAINER_TAR,
    PT_CONTAINER_ZIP,
    PT_CONTAINER_SQUASHFS,
};

struct pt_format {
    const char *name; /* and the suffix */
    const char *alias;
    enum pt_container container;
    int filter; /* libarchive's ARCHIVE_FILTER_* */
    int lowest_level;
    int highest_level;
};

/* By --format's `name`, else by the suffix of `output`, else the bundle. Either may be NULL. */
const struct pt_format *pt_format_choose(const char *name, const char *output,
                                         struct pt_error *err);
/* An export holds the same tree as a bundle, with no frames or trailer. */
bool pt_format_is_export(const struct pt_format *format);
