/* Hashing one file and planning its records. Threads may work on different files at once. */
#pragma once

#include "records_repack.h"

struct pt_records_setup {
    const struct pt_env *env;
    struct pt_matcher matcher;
    pt_repacks repacks;
};

enum pt_file_remark {
    PT_REMARK_NONE,
    PT_REMARK_STALE_BYTECODE,
    PT_REMARK_LEFT_IN_BINARY,
    PT_REMARK_LEFT_IN_TEXT,
    PT_REMARK_NOT_SEARCHED,
};

/* Hashes the file and completes its records. */
bool pt_hash_and_plan_file(const struct pt_records_setup *setup, struct pt_file *file,
                           enum pt_file_remark *remark, struct pt_error *err);
