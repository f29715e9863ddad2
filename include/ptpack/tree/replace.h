/* A new version of a file or symlink, written beside it and then renamed over it. */
#pragma once

#include <sys/stat.h>

#include "ptpack/format/entry.h"
#include "ptpack/format/placement.h"

struct pt_replacement {
    int tree;
    const struct pt_entry *entry;
    const struct pt_placement *from;
    const struct pt_placement *to;
    const char *temp_path; /* the new version's path until the rename */
};

/* Gives a copy the owner, mode and time of the original, as far as we may. */
bool pt_copy_attributes(int fd, const struct stat *old, struct pt_error *err);
/* Writes the new version, with the mode, owner and time of the old. Errors name the file. */
bool pt_replacement_write(const struct pt_replacement *replacement, bool flush,
                          struct pt_error *err);
bool pt_replacement_rename(const struct pt_replacement *replacement, struct pt_error *err);
