/* Which of the target's GPUs are judged, by which files, and how well those files' images fit. */
#pragma once

#include "ptpack/format/gpu.h"
#include "ptpack/format/target.h"
#include "ptpack/platform/gpu_models.h"

enum pt_coverage_kind {
    PT_COVERAGE_UNKNOWN,
    PT_COVERAGE_NO_KERNELS, /* there is nothing to judge */
    PT_COVERAGE_NONE,
    PT_COVERAGE_PTX_ONLY,
    PT_COVERAGE_PARTIAL,
    PT_COVERAGE_FULL,
};

/* Of one file on one GPU. */
struct pt_gpu_coverage {
    const struct pt_gpu_file *file;
    enum pt_coverage_kind kind;
    const char *oldest_ptx; /* the oldest version among the PTX images that fit */
    uint64_t units;
    uint64_t covered_units;
};

typedef PT_VEC(struct pt_gpu) pt_gpus;
typedef PT_VEC(struct pt_gpu_coverage) pt_gpu_coverages;

/* One for each architecture, and each whose architecture is unknown or unverified. */
pt_gpus pt_gpus_to_judge(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                         const struct pt_target *target);
/* Of the files that the GPU would be given; none if its architecture is unknown. */
pt_gpu_coverages pt_gpu_coverage_of_files(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                                          const struct pt_gpu *gpu);
/* PyTorch as a file without images, for the rules that go by its CUDA or ROCm version. */
struct pt_gpu_file pt_torch_as_file(const struct pt_torch *torch);
