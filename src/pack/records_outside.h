/* Records for --map: the outside paths in symlinks and in what activation reads. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/relocate/search.h"

bool pt_is_activation_file(const char *path);
/* Adds records for the absolute paths of a script, around those that it has. */
bool pt_plan_outside_paths(struct pt_arena *arena, const struct pt_file_search *search,
                           pt_records *records, struct pt_error *err);
/* Gives a symlink that leaves the roots its record. */
void pt_plan_outside_link(const struct pt_env *env, struct pt_file *link);
