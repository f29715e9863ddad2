/* The GPU code that files hold. */
#pragma once

#include "ptpack/util/json.h"

/* Of one file; all zeros if it has none. */
struct pt_gpu_code {
    bool present;
};

/* Of a whole env. */
struct pt_gpu_stack {
    const char *torch_version;
};

json_t *pt_gpu_stack_to_json(const struct pt_gpu_stack *stack);
bool pt_gpu_stack_from_json(struct pt_arena *arena, const json_t *json, struct pt_gpu_stack *stack,
                            struct pt_error *err);
