/* Libraries that the laptop's loader finds in a root, and that do not travel. */
#pragma once

#include "ptpack/scan/scan.h"

/* Observes each one for want of which a file that travels cannot load, unless it is provided. */
void pt_observe_left_behind(struct pt_env *env, const struct pt_policy *policy,
                            const pt_objects *objects, const pt_strings *empty_places);
