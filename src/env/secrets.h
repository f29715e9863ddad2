/* Files that look like secrets, in the user's own folders that travel. */
#pragma once

#include "ptpack/env/env.h"

/* Warns of .env files and private keys in editable and added roots, and at those other places. */
void pt_warn_of_secrets(struct pt_env *env, const struct pt_table *included_trees);
