/* The parts of a probe. What they find lives in the system's arena. */
#pragma once

#include "ptpack/format/manifest.h"
#include "ptpack/loader/host.h"
#include "ptpack/system/system.h"

/* Those that the loader finds by itself; NULL names means all. */
void pt_probe_libraries(const struct pt_system *system, const pt_strings *names,
                        struct pt_target *host);
/* The host's files that come first for their names in the search's LD_LIBRARY_PATH. */
void pt_probe_library_path(struct pt_host_search *host_search, struct pt_target *host);
/* Those in the outside folders that the needs name, wherever the host's maps have put those. */
void pt_probe_private_copies(const struct pt_system *system, const struct pt_needs *needs,
                             struct pt_target *host);
void pt_probe_variables(struct pt_arena *arena, const struct pt_manifest *manifest,
                        struct pt_target *host);
void pt_probe_usual_programs(const struct pt_system *system, struct pt_target *host);
void pt_probe_gpus(struct pt_arena *arena, struct pt_target *host);

/* The first word of two or three numbers with dots between them, or NULL. */
const char *pt_driver_version(struct pt_arena *arena, const char *text);
