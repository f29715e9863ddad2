/* What can be learnt of an env without walking it, which would cost as much as a short run. */
#pragma once

#include "ptpack/env/env.h"

/* As pt_env_open(), with no packages, and no files but those from which activation is written. */
struct pt_env *pt_env_open_for_activation(struct pt_arena *arena, const char *path,
                                          const char *project, struct pt_error *err);

/* Changes when a package is added, removed or replaced, whatever options the env was read with. */
struct pt_digest pt_env_fingerprint(const struct pt_env *env);
