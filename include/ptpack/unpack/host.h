/* Judges this host. The user's policy is added to the manifest's. */
#pragma once

#include "ptpack/bundle/tree.h"
#include "ptpack/report/report.h"

struct pt_report *pt_judge_host(struct pt_arena *arena, struct pt_manifest *manifest,
                                const struct pt_policy *policy,
                                const struct pt_placement *placement);
/* For the files that a tree holds now, as if the maps of `more` were added to its own. */
struct pt_report *pt_judge_tree(struct pt_tree *tree, const struct pt_state *state,
                                const struct pt_placement *more, const struct pt_policy *policy,
                                struct pt_error *err);
