/* What a Python that is not conda's takes from the system that it was built on. */
#pragma once

#include "filter.h"
#include "venv.h"

/*
 * Gives a base that is not conda's what it took from this system: certificates, time zones, and
 * build settings that name what travels.
 */
bool pt_take_python_data(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                         const struct pt_base_python *base, struct pt_error *err);
