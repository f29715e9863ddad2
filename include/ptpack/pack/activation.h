/* The scripts that ptpack adds to an env. */
#pragma once

#include "ptpack/env/env.h"

/* Adds bin/activate and its kin, bin/conda-unpack and the modulefile, for --env's KEY=VALUE list.
 */
bool pt_add_activation(struct pt_env *env, const pt_strings *variables, struct pt_error *err);
