/* What a new generation takes from the one before. */
#pragma once

#include "ptpack/unpack/previous.h"

/* Opens the generation that a delta builds on. */
struct pt_tree *pt_reuse_open_base(const struct pt_previous *previous,
                                   const struct pt_header *delta, struct pt_error *err);
/* Takes out, with a warning, the previous tree's maps that match nothing any more. */
void pt_reuse_drop_idle_maps(const struct pt_previous *previous, const pt_entries *entries,
                             struct pt_placement *placement);
/*
 * Creates all folders in `tree`, and hard links to the files that are the same and intact in the
 * previous tree. Their paths go into `present`. With `is_shared`, private files are not linked.
 */
bool pt_reuse_files(struct pt_previous *previous, const pt_entries *entries, bool is_shared,
                    int tree, struct pt_table *present, struct pt_error *err);
/* Notes that these files were restored from the previous tree, so that none is hashed twice. */
void pt_reuse_note_copies(struct pt_previous *previous, const pt_entries *copied);
