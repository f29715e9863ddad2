/* The folder that an unpack fills: checking it, staging for it, and publishing. */
#pragma once

#include "ptpack/format/manifest.h"
#include "ptpack/util/stage.h"

struct pt_destination {
    struct pt_arena *arena;
    const char *path;        /* absolute, by the name that the user gave */
    const char *real_path;   /* the same, unless it exists behind a symlink */
    bool is_replaced;        /* it holds a tree already */
    bool is_filled_in_place; /* it cannot be renamed over, so its contents are moved in */
    /* From pt_destination_stage() on: */
    const char *made_parent; /* the outermost folder that we created above it, or NULL */
    struct pt_stage *stage;
    const char *tree_path;
    int tree;
};

/* It must be absent or empty or, with `force`, a tree of ours. Creates nothing. */
struct pt_destination *pt_destination_new(struct pt_arena *arena, const char *path, bool force,
                                          struct pt_error *err);
/* Creates the empty tree, if its file system has space and, with `must_execute`, lets it run. */
bool pt_destination_stage(struct pt_destination *destination, const struct pt_header *header,
                          bool must_execute, struct pt_error *err);
/* Flushes the tree and renames it. Of one that it replaces, added and edited files are kept. */
bool pt_destination_publish(struct pt_destination *destination, struct pt_error *err);
/* Opens the published folder, and those that we made above it, to the group. */
bool pt_destination_share(const struct pt_destination *destination, struct pt_error *err);
/* Removes all that was not published. */
void pt_destination_drop(struct pt_destination **destination);
