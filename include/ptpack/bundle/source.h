/* A member's bytes, which workers read straight into the frames that hold them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ptpack/util/error.h"

struct pt_source {
    /* Runs on any thread, at any time until the output is finished or dropped. */
    bool (*read)(void *owner, void *bytes, size_t size, uint64_t offset, struct pt_error *err);
    void *owner;
    uint64_t size;
    bool is_machine_code;
};
