/* A venv's base Python, as a root of its own. */
#pragma once

#include "filter.h"
#include "venv.h"

/* Takes the base and makes the venv use it, unless it lies within the venv. */
bool pt_take_base_python(struct pt_env *env, struct pt_filters *filters, struct pt_error *err);
