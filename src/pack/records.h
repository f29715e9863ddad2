/* Hashing each file and planning its relocation records: the first of the two reads of a pack. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/pack/export.h"

/*
 * Hashes each file and completes its records, on all cores; leaves out bytecode that would go
 * stale, makes hard links of files that share an inode, and reports the paths that cannot be
 * rewritten. Leaves the env's files sorted. `placement` is what the archive will be relocated for.
 */
bool pt_hash_and_plan_records(struct pt_env *env, const struct pt_export *export,
                              const char *scratch, const struct pt_placement *placement,
                              struct pt_error *err);
