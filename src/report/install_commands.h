/* The remedies that change the env's packages, or make it anew, with the env's own manager. */
#pragma once

#include "remedy.h"

/* Appends one for each such way out that the findings have. They are all for the laptop. */
void pt_offer_installs(struct pt_arena *arena, const struct pt_report *report,
                       const pt_finding_list *findings, pt_remedies *remedies);
/* Whether the file is of a venv's base Python that no manager owns: the system's, or pyenv's. */
bool pt_is_of_base_python(const struct pt_report *report, const struct pt_finding *finding);
