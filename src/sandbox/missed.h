/* What a failed run looked for in vain, and would have found on the laptop. */
#pragma once

#include "layout.h"
#include "ptpack/trace/tracer.h"

void pt_print_missed(const struct pt_layout *layout, const struct pt_traced_run *run);
