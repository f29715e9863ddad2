/* What an env takes from outside: raw facts, never verdicts, so later rules can judge old bundles.
 */
#pragma once

#include "ptpack/model/finding.h"
#include "ptpack/model/gpu.h"

struct pt_needs {
    const char *arch;         /* "x86_64", "aarch64"; NULL if the env has no ELF file */
    pt_findings observations; /* what the walk saw, which holds for any target */
    struct pt_gpu_stack gpu;
};

json_t *pt_needs_to_json(const struct pt_needs *needs);
/* PT_DAMAGED if they contradict themselves. */
bool pt_needs_from_json(struct pt_arena *arena, const json_t *json, struct pt_needs *needs,
                        struct pt_error *err);
