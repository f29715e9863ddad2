/* What a path's name tells of whether it is the system's. Nothing here looks at the disk. */
#pragma once

#include <stdbool.h>

#include "ptpack/util/memory.h"

/* A folder in which some distribution's loader looks by itself, such as /usr/lib64. */
bool pt_is_default_folder(struct pt_arena *arena, const char *folder);
/* Whether it lies in or below such a folder, and so came with the system. Else it is private. */
bool pt_is_system_path(struct pt_arena *arena, const char *path);

/* In /bin or /usr/bin, and so in any user's PATH. */
bool pt_is_in_bin_folder(const char *path);
/* In the folders that a distribution's packages fill with programs, libraries and their data. */
bool pt_is_distribution_path(const char *path);
/* One that a Linux has before anything is added to it, such as /tmp or /usr/local/bin. */
bool pt_is_standard_folder(struct pt_arena *arena, const char *path);
