/* The GPU code that files hold. */
#pragma once

#include "ptpack/format/package.h"

/*
 * The images that `count` source files were each compiled to: "sm_90a" (a cubin),
 * "compute_90:8.4" (PTX, with its ISA version) or "gfx90a:xnack-".
 */
struct pt_gpu_unit {
    pt_strings images;
    uint64_t count;
};

/* Of one file; all zeros if it has none. */
struct pt_gpu_code {
    PT_VEC(struct pt_gpu_unit) units;
    const char *unread; /* why it may hold other images too, or NULL */
    const char *cuda;   /* what built it: "12.4", or only "12", or NULL */
    const char *rocm;   /* likewise */
};

/* The `unread` of a file whose images are all empty. Bundles hold these words, so they stay. */
#define PT_GPU_NO_KERNELS                                                                          \
    "its fat binary holds at most a link stub, and any real code lies elsewhere"

enum pt_gpu_role {
    PT_GPU_LIBRARY,
    PT_GPU_PYTHON_EXTENSION,
    PT_GPU_TORCH_EXTENSION,
    PT_GPU_DRIVER_PART, /* or a stub of one */
};

struct pt_gpu_file {
    const char *path;
    const struct pt_package *package; /* may be NULL */
    enum pt_gpu_role role;
    struct pt_gpu_code code;
};

/* All is NULL in an env without PyTorch. */
struct pt_torch {
    const char *version;
    const char *file; /* its version.py */
    const struct pt_package *package;
    const char *cuda;
    const char *rocm;    /* HIP's version, which the runtime's SONAME follows */
    const char *cxx_abi; /* "cxx11" or "pre-cxx11" */
};

/* Of a whole env. */
struct pt_gpu_stack {
    struct pt_torch torch;
    PT_VEC(struct pt_gpu_file) files;
};

/* Counts one more source file with these images. */
void pt_gpu_code_add(struct pt_arena *arena, struct pt_gpu_code *code, const pt_strings *images);

json_t *pt_gpu_stack_to_json(const struct pt_gpu_stack *stack);
bool pt_gpu_stack_from_json(struct pt_arena *arena, const json_t *json, struct pt_gpu_stack *stack,
                            struct pt_error *err);
