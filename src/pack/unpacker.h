/* The ptunpack that travels with a bundle. */
#pragma once

#include "ptpack/env/env.h"

/* Whether nothing is at `path`, or only a ptunpack that an earlier pack may have left. */
bool pt_unpacker_may_replace(const char *path);
/* Adds $PTPACK_UNPACKER, or else the ptunpack beside this program, at .ptpack/ptunpack. */
bool pt_unpacker_add(struct pt_env *env, struct pt_error *err);
/* These two are for after that. `arch`, the env's, may be NULL. */
void pt_unpacker_warn_if_unfit(const struct pt_env *env, const char *arch);
bool pt_unpacker_copy(const struct pt_env *env, int out, struct pt_error *err);
