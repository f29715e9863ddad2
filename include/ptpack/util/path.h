/* Paths as text. Nothing here looks at the disk. */
#pragma once

#include <stdbool.h>

#include "ptpack/util/memory.h"

/* Either part may be empty. */
char *pt_path_join(struct pt_arena *arena, const char *folder, const char *name);
/* The last component, within `path`. */
const char *pt_path_name(const char *path);
/* All before the last component: "" for "a", "/" for "/a". */
char *pt_path_parent(struct pt_arena *arena, const char *path);
/* What follows `folder/` in `path`, "" if they are equal, NULL if it lies elsewhere. */
const char *pt_path_below(const char *path, const char *folder);
/* Folds "//", "." and "..". The kernel agrees only where ".." follows no symlink. */
char *pt_path_fold(struct pt_arena *arena, const char *path);
/* `path` relative to `folder`, both folded and with one origin; "." if they are equal. */
char *pt_path_relative(struct pt_arena *arena, const char *folder, const char *path);
/* Relative and not empty, with no empty, "." or ".." component. */
bool pt_path_is_plain(const char *path);
