/* Where a conda record's text states each file's path, hashes and size. Jansson keeps no offsets.
 */
#pragma once

#include "ptpack/util/text.h"

/* A value's bytes, without a string's quotes. Its size is 0 if the row lacks it. */
struct pt_row_value {
    size_t offset;
    size_t size;
};

struct pt_conda_row {
    struct pt_row_value path;
    struct pt_row_value path_type;
    struct pt_row_value sha256;
    struct pt_row_value sha256_in_prefix;
    struct pt_row_value size_in_bytes;
};

typedef PT_VEC(struct pt_conda_row) pt_conda_rows;

/* The objects that have a "_path" and hold no other object, in their order. */
pt_conda_rows pt_conda_rows_find(struct pt_arena *arena, const char *text);
