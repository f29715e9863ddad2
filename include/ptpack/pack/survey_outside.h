/* Records for --map: the outside paths in symlinks and in what activation reads. */
#pragma once

#include "ptpack/model/entry.h"
#include "ptpack/relocate/search.h"

bool pt_is_activation_file(const char *path);
/* Adds records for the absolute paths of a script, around those that it has. */
bool pt_plan_outside_paths(struct pt_arena *arena, const struct pt_file_search *search,
                           pt_records *records, struct pt_error *err);
/* Gives an absolute symlink its record; those into a root are relative by now. */
void pt_plan_outside_link(struct pt_arena *arena, struct pt_entry *entry);
