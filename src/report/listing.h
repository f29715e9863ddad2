/* Findings as text, shortened if there are many. */
#pragma once

#include "printer.h"
#include "ptpack/report/report.h"

struct pt_listing {
    enum pt_style style;     /* of the packages' names */
    size_t most_in_full;     /* with more findings than this, the list is shortened */
    size_t most_per_package; /* in a shortened list, though each broken rule is shown */
    bool shows_advice;       /* the rules' own, where no remedies follow */
};

/* Grouped by package, those that the env cannot do without first. */
void pt_list_findings(const struct pt_printer *printer, const pt_finding_list *findings,
                      const struct pt_listing *listing);
