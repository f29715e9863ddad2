/* For a zip: Hadoop's and Python's readers turn a symlink into a text file that holds its target.
 */
#pragma once

#include "ptpack/env/env.h"

/* Puts a copy of what it leads to in place of each symlink. For an env that is not yet planned. */
bool pt_copy_links(struct pt_env *env, struct pt_error *err);
