/* What the GPU rules suggest installing. For a conda package, reports give the command. */
#pragma once

#include "context.h"

/* Builds of the finding's package for a CUDA version. */
void pt_offer_older_cuda(struct pt_arena *arena, struct pt_finding *finding, const char *cuda);
/* A PyTorch for the target's GPUs, in place of the finding's package. */
void pt_offer_gpu_torch(const struct pt_rule_context *context, struct pt_finding *finding);
