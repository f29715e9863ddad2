/* Learning what made an env from the marks that managers leave in it. */
#pragma once

#include "ptpack/env/env.h"

/* What cannot be read stays unknown: it only serves advice. */
struct pt_manager pt_env_manager(const struct pt_env *env);
