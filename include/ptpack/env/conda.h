/* A root that is a conda env. */
#pragma once

#include "ptpack/env/filter.h"

bool pt_is_conda_env(struct pt_arena *arena, const char *folder);

/*
 * Takes the root's files and packages, with their owners and claims. If `package` is not NULL,
 * takes only that one and those that it depends on.
 */
bool pt_conda_take(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                   const char *package, struct pt_error *err);
