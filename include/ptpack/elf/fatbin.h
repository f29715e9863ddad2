/* The sections in which compilers leave GPU code. */
#pragma once

#include "ptpack/format/gpu.h"

/* Parses those of an ELF file, and adds to `code`. Threads may call it at once. */
void pt_fatbin_read(struct pt_arena *arena, int fd, struct pt_gpu_code *code);
