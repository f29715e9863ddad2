/* What .ptpack/ says of an unpacked tree. Errors name the folder. */
#pragma once

#include "ptpack/bundle/trailer.h"
#include "ptpack/format/entry.h"
#include "ptpack/format/manifest.h"

struct pt_tree {
    struct pt_arena *arena;
    const char *path; /* absolute, by the name that the user gave */
    int fd;
    struct pt_manifest manifest;
    pt_entries entries;
    struct pt_trailer trailer; /* all zeros after a plain tar -x */
};

/* Whether the folder came from a bundle or an export. */
bool pt_is_tree(const char *path);
/*
 * PT_DAMAGED if it is not ours, or if trailer, manifest and file list disagree. `trusted` may be
 * NULL. The manifest and entries stay in the arena after the drop.
 */
struct pt_tree *pt_tree_open(struct pt_arena *arena, const char *path, const struct pt_key *trusted,
                             struct pt_error *err);
void pt_tree_drop(struct pt_tree **tree);
