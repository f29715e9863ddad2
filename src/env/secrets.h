/* Keeping passwords and tokens at home. */
#pragma once

#include "ptpack/env/env.h"

/* The text without the credentials in its URLs; NULL if it has none. */
const char *pt_cut_credentials(struct pt_arena *arena, const char *text);
/* Cuts them from the files in which conda and pip keep channel URLs, conda's records aside. */
void pt_cut_credentials_from_settings(struct pt_env *env, const struct pt_root *root);
/* Warns of the .env files and private keys below a place in the bundle. */
void pt_warn_of_secrets(struct pt_env *env, const char *place);
