/* Resolves what it can inside the roots, and leaves needs. */
#pragma once

#include "ptpack/env/env.h"

/* Sets `elf` for each ELF file that lacks it, on all cores. */
bool pt_scan_read(struct pt_env *env, struct pt_error *err);
/* Goes by the facts in `elf`, which packing may have edited to say what will be shipped. */
bool pt_scan_needs(struct pt_env *env, const struct pt_policy *policy, struct pt_needs *needs,
                   struct pt_error *err);
