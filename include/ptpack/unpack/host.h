#pragma once

#include "ptpack/report/report.h"

/* Judges this host. The user's policy is added to the manifest's. `tree` may be NULL. */
struct pt_report *pt_judge_host(struct pt_arena *arena, struct pt_manifest *manifest,
                                const struct pt_policy *policy,
                                const struct pt_placement *placement, const char *tree);
