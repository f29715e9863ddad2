#include "ptpack/scan/gpu.h"

#include "ptpack/scan/torch.h"

bool pt_scan_gpu(struct pt_env *env, struct pt_gpu_stack *stack, struct pt_error *err)
{
    (void)err;
    *stack = (struct pt_gpu_stack){ .torch = pt_scan_torch(env) };
    return true;
}
