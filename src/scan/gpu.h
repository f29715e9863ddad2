#pragma once

#include "ptpack/env/env.h"

/* Gathers the GPU code of the env's ELF files, and torch/version.py. */
bool pt_scan_gpu(struct pt_env *env, struct pt_gpu_stack *stack, struct pt_error *err);
