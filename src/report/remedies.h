/* From the ways out of some findings to what the user should type. */
#pragma once

#include "ptpack/report/report.h"

struct pt_remedy {
    const char *label; /* NULL for a rule's own advice, which is a whole sentence */
    const char *action;
};

typedef PT_VEC(struct pt_remedy) pt_remedies;

/* The rules' own advice first, then each way out once, covering all the findings that have it. */
pt_remedies pt_remedies_for(struct pt_arena *arena, const struct pt_report *report,
                            const pt_finding_list *findings);
