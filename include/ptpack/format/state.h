/* .ptpack/state.json: what a tree is relocated for now. */
#pragma once

#include "ptpack/format/placement.h"

struct pt_state {
    struct pt_placement current;
    /* Moves that were begun and not finished: a file may be in any of these instead. */
    PT_VEC(struct pt_placement) unfinished;
    /* Files added since may know the tree by these too: its path with symlinks resolved. */
    pt_strings other_names;
    /* What moves left behind, and the placements that it may be in. "" stands for all files. */
    pt_strings left;
    PT_VEC(struct pt_placement) past;
    bool may_have_stale_claims; /* a ptunpack that knows no claim fields wrote the file */
    int64_t touched;            /* the time that --touch gave the files, or 0 */
};

/* To and from the file's text. bundle/tree.h reads and writes the file. */
bool pt_state_parse(struct pt_arena *arena, const struct pt_buffer *text, struct pt_state *state,
                    struct pt_error *err);
void pt_state_format(const struct pt_state *state, struct pt_buffer *text);

/* The placements that a file may be in, the current one first; NULL past the last. */
const struct pt_placement *pt_state_placement(const struct pt_state *state, size_t index);
/* Notes the other name of `prefix`, which need not exist yet, if a symlink leads to it. */
void pt_state_add_real_name(struct pt_arena *arena, struct pt_state *state, const char *prefix);
