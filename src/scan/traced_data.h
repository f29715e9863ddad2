/* The files that traced runs read outside the roots, by folder, and what would bring them along. */
#pragma once

#include "traced_files.h"

pt_outside_folders pt_outside_data_of(const struct pt_traced_files *files,
                                      const struct pt_traces *traces);
/* Adds the caches that --add brings, and to which none of --env's `variables` leads. */
void pt_note_unfound_caches(const struct pt_traced_files *files, const struct pt_traces *traces,
                            const pt_strings *variables, pt_outside_folders *folders);
