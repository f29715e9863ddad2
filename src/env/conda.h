/* A root that is a conda env. */
#pragma once

#include "filter.h"

/*
 * Takes the root's files and packages, with their owners and claims. If `only` is set, takes just
 * the packages that it names and those that they depend on; more may be taken by another call.
 */
bool pt_conda_take(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                   const pt_strings *only, struct pt_error *err);
