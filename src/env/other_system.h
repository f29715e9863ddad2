#pragma once

#include "ptpack/util/memory.h"

/* "macOS" or "Windows" if the env's layout or its Python shows it to be theirs; else NULL. */
const char *pt_find_other_system(struct pt_arena *arena, const char *prefix);
