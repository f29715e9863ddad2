/* What --add brings to a new place, while the traced runs knew it at its old one. */
#pragma once

#include "traced_files.h"

/* Passes over the files to which one of --env's `variables` leads. */
void pt_observe_added(const struct pt_traced_files *files, const struct pt_traces *traces,
                      const pt_strings *variables, pt_observations *observations);
