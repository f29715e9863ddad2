/* Finding an env that was not named by its path. */
#pragma once

#include "ptpack/util/error.h"
#include "ptpack/util/memory.h"

/* As `conda -n`, `mamba -n` and `micromamba -n` would. */
const char *pt_locate_named_env(struct pt_arena *arena, const char *name, struct pt_error *err);
/* PT_USAGE if none is active. */
const char *pt_locate_active_env(struct pt_arena *arena, struct pt_error *err);
