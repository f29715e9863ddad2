/* An env's PyTorch, toolkits and GPU architectures, summed up. */
#pragma once

#include "ptpack/format/gpu.h"

struct pt_gpu_row {
    const char *label;
    const char *text;
};

typedef PT_VEC(struct pt_gpu_row) pt_gpu_rows;

/* Empty for an env with neither PyTorch nor GPU code. */
pt_gpu_rows pt_gpu_summary_rows(struct pt_arena *arena, const struct pt_gpu_stack *stack);
/* The same as an object, or null. */
json_t *pt_gpu_summary_to_json(const struct pt_gpu_stack *stack);
