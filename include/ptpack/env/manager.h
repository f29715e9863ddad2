/* Learning what made an env from the marks that managers leave in it. */
#pragma once

#include "ptpack/env/env.h"

/* What cannot be read stays unknown: it only serves advice. */
struct pt_manager pt_env_manager(const struct pt_env *env);
/* False unless pixi made the env at `prefix`. */
bool pt_read_pixi_manager(struct pt_arena *arena, const char *prefix, struct pt_manager *manager);
