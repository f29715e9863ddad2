/* One thing that the user can do. */
#pragma once

#include "ptpack/report/report.h"

struct pt_remedy {
    const char *label; /* NULL for advice that is a whole sentence */
    const char *action;
};

typedef PT_VEC(struct pt_remedy) pt_remedies;
