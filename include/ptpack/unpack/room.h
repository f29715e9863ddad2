#pragma once

#include "ptpack/model/manifest.h"

/* Whether the file system of `fd` can hold the tree and, with `must_execute`, run it. */
bool pt_check_room(int fd, const struct pt_header *header, bool must_execute, struct pt_error *err);
