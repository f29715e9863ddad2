/* Which placements a tree can take. */
#pragma once

#include "ptpack/format/entry.h"
#include "ptpack/format/placement.h"

/* The longest prefix that fits in every record. */
uint64_t pt_longest_prefix(const pt_entries *entries);

/*
 * Refuses a prefix that is too long or holds a character that cannot be written into scripts, and
 * a map that matches nothing or does not fit. Warns of what will work only in part.
 * `is_dest_prefix` says that the user named it with --dest-prefix.
 */
bool pt_placement_check(const struct pt_placement *placement, bool is_dest_prefix,
                        const pt_entries *entries, struct pt_error *err);
/* Whether a map from `folder` would match anything. */
bool pt_can_map(const char *folder, const pt_entries *entries);
