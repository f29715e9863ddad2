/* Who may use a tree: its group too, though the env was made under a umask such as 077. */
#pragma once

#include <sys/types.h>

#include "ptpack/bundle/tree.h"

/* The mode in which the group may read and run whatever the owner may. */
mode_t pt_shared_mode(mode_t mode);
/* Gives that to the tree, but not to added files, which it names. Follows no symlink in it. */
bool pt_share_tree(const char *path, const pt_entries *entries, struct pt_error *err);
/* Whether packed modes would make entries private, and all are open to the group. */
bool pt_is_shared(const struct pt_tree *tree);
/* The same for the tree at `path`; false if it cannot be read. */
bool pt_was_shared(const char *path);
/* `mask`, but that it lets the group read, if it may read all in `tree` that `mask` would close. */
mode_t pt_umask_after(const struct pt_tree *tree, mode_t mask);
/* Opens `folder`, and those above it up to `top`, to the group. */
bool pt_share_folders(const char *folder, const char *top, struct pt_error *err);
/* Gives a new folder the group, mode and ACLs of the one that it stands for, as far as we may. */
void pt_copy_access(const char *from, const char *to);
/* The same for the folder at `path` in both trees, but that its mode gets no wider. */
bool pt_keep_closed(int previous, int tree, const char *path, struct pt_error *err);
/* Warns, with `remedy`, of entries whose packed modes shut the group out. */
void pt_warn_if_private(const pt_entries *entries, const char *remedy);
