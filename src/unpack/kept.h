/*
 * What -f keeps of the tree that it replaces. The whole tree is renamed to a folder that nothing
 * sweeps, and only what we wrote is then removed from it, so no failure or kill loses a user's
 * file.
 */
#pragma once

#include "ptpack/util/text.h"

/* Creates the empty folder `path`, or `path`.2 and so on, and notes it in the stage. */
const char *pt_kept_create(struct pt_arena *arena, const char *path, const char *stage,
                           struct pt_error *err);
/* The folder that a stage has a note of, or NULL. */
const char *pt_kept_of_stage(struct pt_arena *arena, const char *stage);
/* Removes what we wrote, the folder too if that is all, and names the rest. Failures only warn. */
void pt_kept_prune(const char *kept, const char *destination);
