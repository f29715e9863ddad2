/* Letting a tree's group use it, though the env was made under a umask such as 077. */
#pragma once

#include <sys/types.h>

#include "ptpack/format/entry.h"

/* The mode in which the group may read and run whatever the owner may. */
mode_t pt_shared_mode(mode_t mode);
/* Gives that to the folder and all in it, but for other mounts. Follows no symlink in it. */
bool pt_share_tree(const char *path, const pt_entries *entries, struct pt_error *err);
/* Warns, with `remedy`, of entries whose packed modes shut the group out. */
void pt_warn_if_private(const pt_entries *entries, const char *remedy);
