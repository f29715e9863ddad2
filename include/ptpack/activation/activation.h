/* The scripts that ptpack adds to an env. */
#pragma once

#include "ptpack/env/env.h"

/*
 * The KEY=VALUE list that the bundle keeps: that of the bundle the env came from, if any, then
 * --env's, and of each key the last. PT_USAGE if one is malformed.
 */
bool pt_variables_gather(const struct pt_env *env, const pt_strings *given, pt_strings *all,
                         struct pt_error *err);

/*
 * The absolute paths on the laptop, in order, that activation with that list puts in a variable
 * such as LD_LIBRARY_PATH, without those that it inherits from the calling shell. Runs nothing.
 */
pt_strings pt_activation_folders(const struct pt_env *env, const pt_strings *variables,
                                 const char *key);
/* Observes the paths that activation names outside the roots, and what reading it cannot tell. */
bool pt_observe_activation(struct pt_env *env, const pt_strings *variables, struct pt_error *err);

/* Adds the activation scripts, bin/conda-unpack and the modulefile, for that list. */
bool pt_add_activation(struct pt_env *env, const pt_strings *variables, struct pt_error *err);
/* Whether ptpack itself supplies the entry at `path`, rather than one of the roots. */
bool pt_is_own_path(const char *path);
