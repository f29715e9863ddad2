/* Judging is a pure function of needs and a target. */
#pragma once

#include "ptpack/format/needs.h"
#include "ptpack/format/policy.h"
#include "ptpack/format/target.h"

/*
 * Applies every rule, the GPUs' too. With a NULL target it gives the floor, and the findings that
 * hold anywhere. Of the policy it heeds `provided` and `unpacking`; pt_apply_policy() does the
 * rest.
 */
void pt_judge(struct pt_arena *arena, const struct pt_needs *needs, const struct pt_target *target,
              const struct pt_policy *policy, struct pt_verdict *verdict);
