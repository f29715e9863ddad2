/* From what reading the env showed to findings. */
#pragma once

#include "context.h"

void pt_judge_observations(struct pt_rule_context *context);
