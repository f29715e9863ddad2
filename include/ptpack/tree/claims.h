/* What a tree's conda records must say of its relocated files, for `conda doctor` to pass them. */
#pragma once

#include "ptpack/format/entry.h"
#include "ptpack/format/state.h"
#include "ptpack/util/table.h"

/* The hashes and sizes of the files that claim fields describe; all zeros is empty. */
struct pt_claimed_files {
    struct pt_table by_path;
};

/* Hashes the files as they are, on all cores. They must be known to be intact. */
bool pt_claimed_files_hash(struct pt_arena *arena, int tree, const pt_entries *entries,
                           struct pt_claimed_files *files, struct pt_error *err);
/* The same, as they will be after a move. One that is edited or missing is left out. */
bool pt_claimed_files_predict(struct pt_arena *arena, int tree, const pt_entries *entries,
                              const struct pt_state *state, const struct pt_placement *to,
                              struct pt_claimed_files *files, struct pt_error *err);

/* A copy of the entry that is rewritten with those hashes and sizes; itself if it has no field. */
const struct pt_entry *pt_entry_wanting_claims(struct pt_arena *arena, const struct pt_entry *entry,
                                               const struct pt_claimed_files *files);
/* A copy that is intact only with them, or with those that it was packed with. */
const struct pt_entry *pt_entry_expecting_claims(struct pt_arena *arena,
                                                 const struct pt_entry *entry,
                                                 const struct pt_claimed_files *files);
