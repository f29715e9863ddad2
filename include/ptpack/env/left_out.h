/* What lies in a project's folder and does not travel. */
#pragma once

#include "ptpack/env/env.h"

struct pt_left_out {
    const char *path; /* from the top of the project; a folder's ends in a slash */
    uint64_t size;
    bool is_partly_counted; /* it holds too much to count quickly, or cannot all be read */
};

typedef PT_VEC(struct pt_left_out) pt_left_outs;

/* Largest first, and none of the real paths in `written`. Empty if the env has no project. */
pt_left_outs pt_project_left_out(const struct pt_env *env, const pt_strings *written);
