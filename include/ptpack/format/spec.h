/* conda's specs, such as "conda-forge::numpy>=2". */
#pragma once

#include "ptpack/util/memory.h"

/* What follows the channel, within `spec`. */
const char *pt_spec_without_channel(const char *spec);
const char *pt_spec_name(struct pt_arena *arena, const char *spec);
