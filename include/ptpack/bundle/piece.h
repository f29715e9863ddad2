/* Some bytes of a member, which a worker delivers straight from the frame that holds them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ptpack/util/error.h"

struct pt_piece {
    bool (*deliver)(const struct pt_piece *piece, struct pt_error *err);
    void *owner;
    const char *bytes;
    size_t size;
    uint64_t offset; /* in its member */
};
