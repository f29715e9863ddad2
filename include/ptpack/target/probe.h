/* This host as a target. It reads files and runs nothing. */
#pragma once

#include "ptpack/format/manifest.h"

/* With needs it reads only what they could ask about; with NULL, all that a profile holds. */
struct pt_target *pt_probe_host(struct pt_arena *arena, const struct pt_needs *needs);
/*
 * That, and what the env would meet in this process's circumstances: its variables, its preloads,
 * and the libraries wherever the maps lead. `tree` is where the env lies, or NULL for a bundle.
 */
struct pt_target *pt_probe_host_for(struct pt_arena *arena, const struct pt_manifest *manifest,
                                    const struct pt_placement *placement, const char *tree);
