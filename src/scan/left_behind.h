/* Libraries that the laptop's loader finds in a root, and that do not travel. */
#pragma once

#include "ptpack/scan/scan.h"

/* Observes those that a travelling file cannot load without, unless the cluster provides them. */
void pt_observe_left_behind(struct pt_env *env, const struct pt_policy *policy,
                            const pt_objects *objects, const pt_strings *empty_places);
