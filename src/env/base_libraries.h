/* The libraries that a venv loads from its conda base, beyond those that Python depends on. */
#pragma once

#include "filter.h"

/* Takes their packages into `base`. Call it once all other roots are there. */
bool pt_take_base_libraries(struct pt_env *env, struct pt_filters *filters, struct pt_root *base,
                            struct pt_error *err);
