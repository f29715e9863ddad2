/* .ptpack/state.json: what a tree is relocated for now. */
#pragma once

#include "ptpack/model/placement.h"

struct pt_state {
    struct pt_placement current;
    /* Moves that were begun and not finished: a file may be in any of these instead. */
    PT_VEC(struct pt_placement) unfinished;
    int64_t touched; /* the time that --touch gave the files, or 0 */
};

/* A tree opened by plain tar has no state file, and is as its header.json says. */
bool pt_state_read(struct pt_arena *arena, int tree, struct pt_state *state, struct pt_error *err);
/* Replaces the file in one rename. */
bool pt_state_write(int tree, const struct pt_state *state, struct pt_error *err);
