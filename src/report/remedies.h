/* From the ways out of some findings to what the user should type. */
#pragma once

#include "remedy.h"

/* The rules' own advice first, then each way out once, covering all the findings that have it. */
pt_remedies pt_remedies_for(struct pt_arena *arena, const struct pt_report *report,
                            const pt_finding_list *findings);
