/* The programs and libraries that a tree holds now. */
#pragma once

#include "ptpack/bundle/tree.h"
#include "ptpack/format/host.h"
#include "ptpack/loader/files.h"
#include "ptpack/util/table.h"

struct pt_tree_code {
    const struct pt_tree *tree;
    const char *top;    /* the tree's real path */
    const char *prefix; /* the path by which its files know it; may be NULL */
    struct pt_file_set files;
    struct pt_table packed;             /* the bundle's objects, by path */
    struct pt_table changed;            /* the paths of added or replaced ELF files and scripts */
    PT_VEC(struct pt_shebang) shebangs; /* of those scripts, where they lead out of the tree */
    struct pt_code_changes changes;
    bool differs; /* in an ELF file, or in a symlink or other file that a search could meet */
};

/* Reads on all cores. The result lives in the tree's arena. */
struct pt_tree_code *pt_tree_read_code(const struct pt_tree *tree, const struct pt_state *state,
                                       struct pt_error *err);
