/* The file of the base that a changed file is likely to resemble. */
#pragma once

#include "ptpack/format/entry.h"

struct pt_predecessors;

struct pt_predecessors *pt_predecessors_new(struct pt_arena *arena, const pt_entries *base,
                                            const pt_entries *entries);
/* The one at the same path, else one that is gone and whose path differs in versions; or NULL. */
const struct pt_entry *pt_predecessor_of(const struct pt_predecessors *predecessors,
                                         const struct pt_entry *entry);
