/* The end of the summary of an unpack or an update. */
#pragma once

#include "ptpack/format/manifest.h"

void pt_print_how_to_use(struct pt_arena *arena, const struct pt_manifest *manifest,
                         const char *prefix);
