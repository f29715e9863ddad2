/* Creating entries in a staged tree. The list was checked, and symlinks come last, so paths are
 * safe. */
#pragma once

#include "ptpack/format/entry.h"
#include "ptpack/format/placement.h"

bool pt_create_folder(int tree, const struct pt_entry *entry, struct pt_error *err);
/* A descriptor for writing, or -1. */
int pt_create_file(int tree, const struct pt_entry *entry, struct pt_error *err);
/* Sets the time and closes. */
bool pt_finish_file(int *fd, const struct pt_entry *entry, struct pt_error *err);
/* All hard links, then all symlinks, with their targets as they are for `placement`. */
bool pt_create_links(int tree, const pt_entries *entries, const struct pt_placement *placement,
                     struct pt_error *err);
/* Once nothing more will be written: read-only modes and, with `set_times`, the times. */
bool pt_finish_folders(int tree, const pt_entries *entries, bool set_times, struct pt_error *err);
