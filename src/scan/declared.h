#pragma once

#include "ptpack/env/env.h"

/* Notes what the packages' metadata asks of a machine, which ELF headers do not show. */
void pt_scan_declared(const struct pt_env *env, struct pt_needs *needs);
