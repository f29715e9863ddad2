/* Is every file of a tree still as it was unpacked? */
#pragma once

#include "ptpack/bundle/tree.h"
#include "ptpack/format/state.h"

enum pt_damage_kind {
    PT_DAMAGE_NONE,
    PT_DAMAGE_MISSING,
    PT_DAMAGE_CONTENT,
    PT_DAMAGE_TYPE,
    PT_DAMAGE_TARGET,
    PT_DAMAGE_EXECUTABLE,
};

struct pt_damage {
    const struct pt_entry *entry;
    enum pt_damage_kind kind;
};

typedef PT_VEC(struct pt_damage) pt_damages;

struct pt_verification {
    struct pt_state state;
    pt_damages damage;
    pt_damages stale; /* conda's records that are intact but for their hashes of relocated files */
    pt_strings added; /* without folders and bytecode */
    size_t new_bytecode; /* files in __pycache__ that were added or rewritten */
    size_t lost_bytecode;
};

/* Hashes on all cores; the result is in the tree's arena. Fails only if it cannot find out. */
bool pt_verify_tree(const struct pt_tree *tree, struct pt_verification *result,
                    struct pt_error *err);
/* Warns if the tree does not lie where it is relocated for. */
void pt_warn_if_elsewhere(const struct pt_tree *tree, const struct pt_placement *placement);
