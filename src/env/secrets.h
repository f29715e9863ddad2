/* Files that look like secrets, in the source trees that travel. */
#pragma once

#include "ptpack/env/env.h"

/* Warns of the .env files and private keys below a place in the bundle. */
void pt_warn_of_secrets(struct pt_env *env, const char *place);
