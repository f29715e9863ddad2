/* Files that a job may be writing to. Replacing one would lose all that it writes afterwards. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "ptpack/util/memory.h"

/* What is known of other processes' open files. Threads may share it. */
struct pt_open_files;
struct pt_open_files *pt_open_files_new(struct pt_arena *arena);
/* `fd` is open for reading. Writers on other hosts cannot be seen. */
bool pt_is_open_for_writing(struct pt_open_files *files, int fd);
/* The same as far as /proc shows it, which needs no descriptor. */
bool pt_has_visible_writer(struct pt_open_files *files, dev_t device, ino_t inode);
/* Network file systems refuse leases for reasons of their own. */
bool pt_is_on_local_disk(int fd);
/* Whether any process of the host has it open besides `fd`. For our own files on a local disk. */
bool pt_is_open_elsewhere(int fd);
/* By its path in the tree. */
bool pt_is_log_name(const char *path);
