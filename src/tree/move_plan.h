/* What a move has to rewrite. Planning changes nothing on the disk. */
#pragma once

#include "listing.h"
#include "ptpack/bundle/tree.h"
#include "ptpack/format/state.h"
#include "ptpack/tree/replace.h"

struct pt_move_plan {
    pt_listing listing; /* without the folders that are not the tree's */
    PT_VEC(struct pt_replacement) replacements;
    pt_strings edited;         /* since the tree was unpacked */
    pt_strings added;          /* only those that get rewritten */
    pt_strings not_rewritable; /* edited or added, with an old prefix that cannot be rewritten */
    pt_strings in_use;         /* logs and files open for writing, with an old prefix */
    pt_strings unsearched;     /* added and unreadable, or a mount point */
    pt_strings inner_trees;    /* by their absolute paths */
    pt_strings missing;        /* only those with records */
};

/* In the tree's arena. It keeps pointers into `state` and `to`. */
bool pt_plan_move(const struct pt_tree *tree, const struct pt_state *state,
                  const struct pt_placement *to, struct pt_move_plan *plan, struct pt_error *err);
void pt_report_move(const struct pt_move_plan *plan);
