/* The scripts that ptpack adds to an env. */
#pragma once

#include "ptpack/env/env.h"

/*
 * The KEY=VALUE list that the bundle keeps: that of the bundle the env came from, if any, then
 * --env's, and of each key the last. PT_USAGE if one is malformed.
 */
bool pt_variables_gather(const struct pt_env *env, const pt_strings *given, pt_strings *all,
                         struct pt_error *err);

/* What activation makes of a variable such as LD_LIBRARY_PATH. */
struct pt_activation_path {
    pt_strings folders; /* absolute paths on the laptop, in order, without the calling shell's */
    size_t appended;    /* how many of them come after the calling shell's */
    bool replaces;      /* the calling shell's are dropped */
};

/* For activation with that list. Runs nothing. */
bool pt_activation_path(const struct pt_env *env, const pt_strings *variables, const char *key,
                        struct pt_activation_path *path, struct pt_error *err);
/* The places, outside paths and bare names that it puts in LD_PRELOAD. */
bool pt_activation_preloads(const struct pt_env *env, const pt_strings *variables,
                            pt_strings *preloads, struct pt_error *err);
/* Observes the paths that activation names outside the roots, and what reading it cannot tell. */
bool pt_observe_activation(struct pt_env *env, const pt_strings *variables, struct pt_error *err);

/* Adds the activation scripts, bin/conda-unpack and the modulefile, for that list. */
bool pt_add_activation(struct pt_env *env, const pt_strings *variables, struct pt_error *err);
/* Whether ptpack itself supplies the entry at `path`, rather than one of the roots. */
bool pt_is_own_path(const char *path);
