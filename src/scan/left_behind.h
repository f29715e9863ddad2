/* Files in a root that do not travel, though the env cannot run without them. */
#pragma once

#include "ptpack/scan/scan.h"

/* Libraries that a travelling file cannot load without, unless the cluster provides them. */
void pt_observe_left_behind(struct pt_env *env, const struct pt_policy *policy,
                            const pt_objects *objects, const pt_strings *empty_places);
/* The interpreter, and the modules that it needs to start. */
void pt_observe_python_left_behind(struct pt_env *env);
