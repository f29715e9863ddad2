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

/* The parts of a probe. For libraries, host->arch must be set, and NULL names means all. */
void pt_probe_libraries(struct pt_arena *arena, const pt_strings *names, struct pt_target *host);
void pt_probe_library_path(struct pt_arena *arena, const pt_strings *names, struct pt_target *host);
void pt_probe_gpus(struct pt_arena *arena, struct pt_target *host);

/* The x86-64 level that the text of /proc/cpuinfo shows; 0 if it lists no flags. */
unsigned pt_cpu_level(struct pt_arena *arena, const char *cpuinfo);
/* The first word of two or three numbers with dots between them, or NULL. */
const char *pt_driver_version(struct pt_arena *arena, const char *text);
