/* The files of the roots that a traced run used, and that are left out of the bundle. */
#pragma once

#include "traced_files.h"

/* Before relinking, which leaves out libraries for good reasons. */
void pt_observe_excluded(struct pt_env *env, const struct pt_traces *traces);
