/* The one engine that applies and inverts records. Threads may call it at once. */
#pragma once

#include "ptpack/format/entry.h"
#include "ptpack/format/placement.h"
#include "ptpack/format/state.h"

/* Whether the entry's bytes differ between two placements. */
bool pt_relocation_differs(const struct pt_entry *entry, const struct pt_placement *from,
                           const struct pt_placement *to);
/* The entry's size once it is relocated for `placement`. */
uint64_t pt_relocated_size(const struct pt_entry *entry, const struct pt_placement *placement);
/* A symlink's target, likewise. */
const char *pt_relocated_link(struct pt_arena *arena, const struct pt_entry *entry,
                              const struct pt_placement *placement);

/*
 * Reads a file relocated for `from` and writes it relocated for `to`, in bounded memory; with
 * `out` at -1 it only checks. Works for files without records too. PT_DAMAGED if, inverted, the
 * bytes lack the packed SHA-256; what was written is then to be thrown away. Claim fields get
 * the digits that they want, or else those that they were packed with.
 */
bool pt_rewrite(const struct pt_entry *entry, int in, const struct pt_placement *from, int out,
                const struct pt_placement *to, struct pt_error *err);
/* The same, but only hashes what it would write. */
bool pt_relocated_digest(const struct pt_entry *entry, int in, const struct pt_placement *from,
                         const struct pt_placement *to, struct pt_digest *digest,
                         struct pt_error *err);

/* Sets *found to the placement of `state` that the file is intact for, or to NULL. */
bool pt_find_placement(const struct pt_entry *entry, int in, const struct pt_state *state,
                       const struct pt_placement **found, struct pt_error *err);

/* Whether pt_rewrite_in_place() can do: the entry's records never change its size. */
bool pt_keeps_size(const struct pt_entry *entry);
/* Writes the records alone and hashes nothing. For a file that nobody else sees yet. */
bool pt_rewrite_in_place(const struct pt_entry *entry, int fd, const struct pt_placement *from,
                         const struct pt_placement *to, struct pt_error *err);
