/* conda-meta/history, which conda, mamba and micromamba keep. */
#pragma once

#include "ptpack/format/manager.h"

/* Sets the kind and program that last changed the env, and the channels and specs that were typed.
 */
void pt_history_read(struct pt_arena *arena, const char *text, struct pt_manager *manager);
