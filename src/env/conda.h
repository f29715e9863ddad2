/* A root that is a conda env. */
#pragma once

#include "filter.h"

/*
 * Takes the root's files and packages, with their owners and claims. With `only_python`,
 * takes just the packages that a venv needs of its base.
 */
bool pt_conda_take(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                   bool only_python, struct pt_error *err);
