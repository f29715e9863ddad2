/* The survey of one file. Threads may work on different files at once. */
#pragma once

#include "survey_earlier.h"

struct pt_survey_setup {
    const struct pt_env *env;
    struct pt_matcher matcher;
    struct pt_earlier earlier;
};

enum pt_survey_remark {
    PT_REMARK_NONE,
    PT_REMARK_STALE_BYTECODE,
    PT_REMARK_STRAY_PREFIX,
    PT_REMARK_TOO_MANY_PATHS,
};

/* Hashes the file and completes its records. */
bool pt_survey_file(const struct pt_survey_setup *setup, struct pt_file *file,
                    enum pt_survey_remark *remark, struct pt_error *err);
