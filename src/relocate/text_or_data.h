/* Telling text, in any encoding, from data in which a string must keep its length. */
#pragma once

#include <stdint.h>

#include "ptpack/util/error.h"

/* For a file without a NUL, whose first old prefix starts at `path_offset`. */
bool pt_is_text(int fd, uint64_t size, uint64_t path_offset, bool *is_text, struct pt_error *err);
