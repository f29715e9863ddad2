/* The last look at every file before it is written. */
#pragma once

#include "ptpack/env/env.h"

/*
 * Hashes each file and completes its records, on all cores; leaves out bytecode that would go
 * stale, turns files that share an inode into hard links, and reports the paths that cannot be
 * rewritten. Leaves the env settled.
 */
bool pt_survey(struct pt_env *env, struct pt_error *err);
