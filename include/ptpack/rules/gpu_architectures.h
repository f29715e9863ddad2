/* The GPU architectures in a file's images, as findings and reports list them. */
#pragma once

#include "ptpack/format/gpu.h"

/* Cubins, then PTX, then AMD's, each by number: "sm_70", "sm_80", "compute_80", "gfx906". */
pt_strings pt_gpu_architectures(struct pt_arena *arena, const struct pt_gpu_code *code);
