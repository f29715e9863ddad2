/* The needs of a tree as it is now, which may not be as it was unpacked. */
#pragma once

#include "ptpack/bundle/tree.h"
#include "ptpack/format/host.h"

/*
 * If the tree's code has changed, plays its loads on this host and puts the outcome in the needs of
 * its manifest, with what only the laptop knew of the other files. Fails, naming it, at a file or
 * folder that cannot be read.
 */
bool pt_tree_update_needs(struct pt_tree *tree, const struct pt_state *state,
                          struct pt_code_changes *changes, struct pt_error *err);
