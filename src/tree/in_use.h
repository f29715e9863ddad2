/* Files that a job may be writing to. Replacing one would lose all that it writes afterwards. */
#pragma once

#include <stdbool.h>

#include "ptpack/util/table.h"

/* The files that processes which we may look at have open for writing. */
struct pt_open_files {
    struct pt_table by_inode;
};

struct pt_open_files pt_find_open_files(struct pt_arena *arena);
/* `fd` is open for reading. Writers on other hosts cannot be seen. */
bool pt_is_open_for_writing(const struct pt_open_files *files, int fd);
/* By its path in the tree. */
bool pt_is_log_name(const char *path);
