/* What a path tells of a file that a run read. `home` is a real path, or NULL. */
#pragma once

#include "ptpack/util/text.h"

/* The system's own, or one that is made again when it is missing. */
bool pt_is_system_or_cache_file(const char *home, const char *path);
/* A folder that holds unrelated things, and so is never taken whole. */
bool pt_is_mixed_folder(const char *home, const char *path);
