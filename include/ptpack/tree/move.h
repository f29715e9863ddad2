/* Relocating a tree that others may be using, so that a kill at any point loses nothing. */
#pragma once

#include "ptpack/bundle/tree.h"

/* In the tree's arena. */
struct pt_moved {
    struct pt_placement placement;
    bool was_in_place;
    size_t rewritten;
};

/*
 * A NULL prefix in `wanted` means the tree's own path, and its maps add to those of past moves.
 * Waits for another move of the tree. Writes nothing if the tree is in place already.
 */
bool pt_relocate_tree(const struct pt_tree *tree, const struct pt_placement *wanted,
                      struct pt_moved *moved, struct pt_error *err);
