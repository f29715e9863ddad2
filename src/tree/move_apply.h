/* Carrying out a move: all new versions first, so that a full disk leaves the tree as it was. */
#pragma once

#include "move_plan.h"

/* The caller holds the tree's lock. */
bool pt_apply_move(const struct pt_tree *tree, const struct pt_state *state,
                   const struct pt_placement *to, const struct pt_move_plan *plan,
                   struct pt_error *err);
