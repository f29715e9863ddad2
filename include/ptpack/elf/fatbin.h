/* The sections in which compilers leave GPU code. */
#pragma once

#include "ptpack/format/gpu.h"

/* ROCm's kpack moves a library's images into archives, one for each architecture. */
struct pt_kpack_reference {
    bool is_split;
    /* Relative to the library's folder, as "../.kpack/blas_lib_@GFXARCH@.kpack"; may be empty. */
    pt_strings archives;
};

/*
 * Parses those of an ELF file, and adds to `code` and `kpack`. Fails only if reading does. Threads
 * may call it at once.
 */
bool pt_fatbin_read(struct pt_arena *arena, int fd, struct pt_gpu_code *code,
                    struct pt_kpack_reference *kpack, struct pt_error *err);
