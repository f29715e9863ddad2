/* What would be lost with a tree: the files added to it or edited in it that no other has. */
#pragma once

#include "ptpack/bundle/tree.h"

/*
 * The paths of those that none of the trees at `others` has, at the same path and with the same
 * bytes but for its own prefix. What cannot be read is among them. In the tree's arena.
 */
bool pt_files_only_in(const struct pt_tree *tree, const pt_strings *others, pt_strings *paths,
                      struct pt_error *err);
