/* What the GPU rules suggest installing. */
#pragma once

#include "ptpack/format/package.h"

/* How to get builds for a CUDA version. The package may be NULL. */
const char *pt_advise_cuda(struct pt_arena *arena, const char *cuda,
                           const struct pt_package *package);
/* How to get a PyTorch for GPUs. The driver and the package may be NULL. */
const char *pt_advise_gpu_torch(struct pt_arena *arena, const char *driver,
                                const struct pt_package *package);
