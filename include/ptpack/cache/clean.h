/* Removing the trees that nobody needs any more. */
#pragma once

#include "ptpack/cache/inventory.h"

struct pt_cleaned {
    const struct pt_stored_tree *tree;
    const char *why_kept;  /* NULL if it was removed */
    pt_strings only_there; /* the user's files for which it was kept */
};

typedef PT_VEC(struct pt_cleaned) pt_cleanings;

/*
 * Removes each tree that was last used `days` ago or more, unless it is current, is in use, or has
 * the only copy of a user's file. It goes on after a tree that cannot be removed, warns, and fails
 * in the end. `results` tells of the other trees either way.
 */
bool pt_clean(struct pt_inventory *inventory, unsigned days, pt_cleanings *results,
              struct pt_error *err);
