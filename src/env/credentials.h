/* Removing passwords and tokens from channel URLs before they are packed. */
#pragma once

#include "ptpack/env/env.h"

/* The text without the credentials in its URLs; NULL if it has none. */
const char *pt_cut_credentials(struct pt_arena *arena, const char *text);
/* Cuts them from the files in which conda and pip keep channel URLs, conda's records aside. */
void pt_cut_credentials_from_settings(struct pt_env *env, const struct pt_root *root);
