/* Having a file of an unpacked tree again, whatever was done to the tree since. */
#pragma once

#include "ptpack/model/entry.h"
#include "ptpack/relocate/state.h"

/*
 * Writes the tree's file to `out`, an empty file, with the bytes that it was packed with; with
 * `out` at -1 it only checks. PT_DAMAGED, naming it, if it is missing or changed.
 */
bool pt_restore_file(int tree, const struct pt_state *state, const struct pt_entry *entry, int out,
                     struct pt_error *err);
