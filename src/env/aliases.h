/* The other names under which a root's files may know it. */
#pragma once

#include "ptpack/env/env.h"

/* Adds an old prefix, unless it is shared, lies above the root, or is a name of another root. */
void pt_add_alias(struct pt_env *env, struct pt_root *root, const char *name);
/* Adds the root's real name, and its name within a home folder that is a symlink. */
void pt_add_own_names(struct pt_env *env, struct pt_root *root);
/* Adds the names that the root's scripts and settings use. Its files need their owners first. */
void pt_find_aliases(struct pt_env *env, struct pt_root *root);
