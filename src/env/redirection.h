/* The files in which this process's standard output and standard error end up. */
#pragma once

#include <stdint.h>

#include "ptpack/util/memory.h"

struct pt_file_id {
    uint64_t device;
    uint64_t inode;
};

typedef PT_VEC(struct pt_file_id) pt_file_ids;

/* Those of `>log`, and of `| tee log` as far as /proc shows the pipeline. */
pt_file_ids pt_redirected_files(struct pt_arena *arena);
