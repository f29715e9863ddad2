/* Having a file of an unpacked tree again, whatever was done to the tree since. */
#pragma once

#include "ptpack/format/entry.h"
#include "ptpack/format/state.h"

#define PT_CONDA_HISTORY_PATH "conda-meta/history"

/*
 * Writes the tree's file to `out`, an empty file, with the bytes that it was packed with; with
 * `out` at -1 it only checks. PT_DAMAGED, naming it, if it is missing or changed. `entries` are
 * the tree's own. What conda has appended to its history is a change only to a check.
 */
bool pt_restore_file(int tree, const pt_entries *entries, const struct pt_state *state,
                     const struct pt_entry *entry, int out, struct pt_error *err);

/* The placement of `state` that a symlink's target is right for, or NULL. */
const struct pt_placement *pt_link_placement(const struct pt_state *state,
                                             const struct pt_entry *entry, const char *target);
/* The source whose time --touch changes in this entry; NULL if the entry is not its bytecode. */
const struct pt_entry *pt_source_of_bytecode(const pt_entries *entries,
                                             const struct pt_entry *entry);
