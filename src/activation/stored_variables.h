/* The variables that conda stores for an env: its packages', then the user's. */
#pragma once

#include "ptpack/env/env.h"

struct pt_stored_variable {
    const char *name;
    const char *value;
    struct pt_file *origin;
};

struct pt_stored_variables {
    PT_VEC(struct pt_stored_variable) list; /* in the order in which they are set */
    pt_strings warnings;
};

bool pt_stored_variables_read(const struct pt_env *env, struct pt_stored_variables *stored,
                              struct pt_error *err);
