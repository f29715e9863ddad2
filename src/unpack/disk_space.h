#pragma once

#include "ptpack/format/manifest.h"

/* Whether the file system of `fd` can hold the tree and, with `must_execute`, run it. */
bool pt_check_disk_space(int fd, const struct pt_header *header, bool must_execute,
                         struct pt_error *err);
