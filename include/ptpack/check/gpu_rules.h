#pragma once

#include "ptpack/model/needs.h"
#include "ptpack/model/target.h"

/* Adds the GPU findings and the lowest driver to the verdict. The target may be NULL. */
void pt_judge_gpu(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                  const struct pt_target *target, struct pt_verdict *verdict);
