/*
 * From the hits in a file to its records. Each function adds to `records` around those that are
 * there. `installed_at` is the place of the root in which conda replaced a placeholder in this
 * file, or NULL if no conda record says that it did.
 */
#pragma once

#include "ptpack/format/record.h"
#include "ptpack/relocate/search.h"

/* All but the first few become one series. */
bool pt_plan_text(struct pt_arena *arena, const struct pt_file_search *search,
                  const char *installed_at, pt_records *records, struct pt_error *err);
/* The strings of a binary that have conda's padding. */
bool pt_plan_padded(struct pt_arena *arena, const struct pt_file_search *search,
                    const char *installed_at, pt_records *records, struct pt_error *err);
/* Adds the sorted records `more`, but for those that overlap one that is there. */
void pt_plan_merge(struct pt_arena *arena, pt_records *records, const pt_records *more);
