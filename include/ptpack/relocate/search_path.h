/* The RPATH and RUNPATH of an ELF file that came into a tree later, and so has no padding. */
#pragma once

#include "ptpack/format/record.h"
#include "ptpack/relocate/search.h"

/* Adds records for the folders that can be named, in as many bytes, from `path` or `prefix`. */
void pt_plan_search_paths(struct pt_arena *arena, const struct pt_file_search *search,
                          const char *path, const char *prefix, pt_records *records);
