/* ROCm libraries whose images lie in kpack archives. */
#pragma once

#include "ptpack/elf/fatbin.h"
#include "ptpack/env/env.h"

/* Gives a split library the architectures of its archives, which their names tell. */
void pt_scan_kpack(const struct pt_env *env, const struct pt_file *library,
                   const struct pt_kpack_reference *reference, struct pt_gpu_code *code);
