/* Where the other parts of ptpack's installation lie. Neither path need exist. */
#pragma once

#include "ptpack/util/memory.h"

/* A file in this program's folder. */
const char *pt_installed_beside(struct pt_arena *arena, const char *name);
/* A file for another architecture: PREFIX/libexec/ptpack/ARCH/NAME. */
const char *pt_installed_for_arch(struct pt_arena *arena, const char *arch, const char *name);
