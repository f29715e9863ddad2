/* This host as a target. It reads files and runs nothing. */
#pragma once

#include "ptpack/format/needs.h"
#include "ptpack/format/placement.h"
#include "ptpack/format/target.h"

/* With needs it reads only what they could ask about; with NULL, all that a profile holds. */
struct pt_target *pt_probe_host(struct pt_arena *arena, const struct pt_needs *needs);
/* Adds the libraries in the outside folders that the needs name, wherever maps have put those. */
void pt_probe_private_copies(struct pt_arena *arena, const struct pt_needs *needs,
                             const struct pt_placement *placement, struct pt_target *host);
/* Forgets what LD_LIBRARY_PATH finds inside `tree`: an env's own libraries are no namesakes. */
void pt_probe_ignore_tree(struct pt_arena *arena, struct pt_target *host, const char *tree);
