/* R packages in the user's personal library, which does not travel. */
#pragma once

#include "ptpack/env/env.h"

/* Observes each package that the env's R packages require and that only such a library has. */
void pt_observe_r_libraries(struct pt_env *env);
