/* Relocating a tree that nobody else sees yet. */
#pragma once

#include "ptpack/format/entry.h"
#include "ptpack/format/placement.h"

/*
 * The files and symlinks of `tree` are relocated for `from`; some bytecode may be absent. Moves
 * them to `to`, keeping modes and times, and writes the state. With `touch`, gives every file
 * today's time and keeps the bytecode valid. Flushes nothing.
 */
bool pt_relocate_stage(int tree, const pt_entries *entries, const struct pt_placement *from,
                       const struct pt_placement *to, bool touch, struct pt_error *err);
