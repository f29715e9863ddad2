/* Where pip or uv took a package from, if not from an index (PEP 610). */
#pragma once

#include "ptpack/util/memory.h"

/* A URL that pip can install, without credentials; NULL if the dist-info names none. */
const char *pt_dist_direct_url(struct pt_arena *arena, const char *info);
