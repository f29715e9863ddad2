/* Which files of a tree were added or edited since it was unpacked? */
#pragma once

#include "ptpack/bundle/tree.h"
#include "ptpack/util/table.h"

enum pt_change_kind {
    PT_CHANGE_NONE,      /* as it was unpacked; what a folder holds is told apart */
    PT_CHANGE_GENERATED, /* bytecode, and our own metadata and temporary files */
    PT_CHANGE_ADDED,
    PT_CHANGE_EDITED,  /* other content, link target or type; a mode or time is no edit */
    PT_CHANGE_UNKNOWN, /* unreadable, open for writing, or on another mount */
};

struct pt_tree_change {
    const char *path;
    enum pt_change_kind kind;
    bool is_folder;
    bool is_metadata;   /* in .ptpack/, and in none of the roots there */
    bool is_executable; /* a file that its owner may run */
};

/* In strcmp() order of paths. */
typedef PT_VEC(struct pt_tree_change) pt_tree_changes;

/*
 * Compares all that lies in `folder` with the tree's file list, on all cores. `folder` is the
 * tree's own descriptor, or holds files that were taken out of it. The result is in the tree's
 * arena.
 */
bool pt_find_changes(const struct pt_tree *tree, int folder, pt_tree_changes *changes,
                     struct pt_error *err);
/* The same for the tree's own folder, without hashing the files whose paths are in `intact`. */
bool pt_find_changes_besides(const struct pt_tree *tree, const struct pt_table *intact,
                             pt_tree_changes *changes, struct pt_error *err);
