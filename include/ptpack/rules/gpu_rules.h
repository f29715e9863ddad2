/* Whether an env's GPU code suits the target's GPUs, its driver, and the env's own PyTorch. */
#pragma once

#include "ptpack/format/needs.h"
#include "ptpack/format/target.h"

/* Adds the GPU findings and the lowest driver to the verdict. The target may be NULL. */
void pt_judge_gpu(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                  const struct pt_target *target, struct pt_verdict *verdict);
/* The part of it that asks whether some image runs on each GPU. */
void pt_judge_gpu_images(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                         const struct pt_target *target, pt_findings *findings);

/* Adds a finding that --allow can waive, for the caller to complete. */
struct pt_finding *pt_gpu_finding(struct pt_arena *arena, pt_findings *findings, const char *rule,
                                  enum pt_severity severity, const struct pt_gpu_file *file);
/* How to get builds for a CUDA version. The package may be NULL. */
const char *pt_advise_cuda(struct pt_arena *arena, const char *cuda,
                           const struct pt_package *package);
/* PyTorch as a file without images, for the rules that go by its CUDA or ROCm version. */
struct pt_gpu_file pt_torch_as_file(const struct pt_torch *torch);

/* What the code was compiled for: "sm_70", "sm_80", "compute_80", in order. */
pt_strings pt_gpu_architectures(struct pt_arena *arena, const struct pt_gpu_code *code);

struct pt_gpu_row {
    const char *label;
    const char *text;
};

typedef PT_VEC(struct pt_gpu_row) pt_gpu_glance;

/* Empty for an env with neither PyTorch nor GPU code. */
pt_gpu_glance pt_gpu_at_a_glance(struct pt_arena *arena, const struct pt_gpu_stack *stack);
/* The same as an object, or null. */
json_t *pt_gpu_summary_to_json(const struct pt_gpu_stack *stack);
