/* The part of a delta that is patches against its base. Other bundles have none. */
#pragma once

#include "lacking.h"
#include "ptpack/bundle/reader.h"

/* Gives the reader its entries. It comes straight after pt_reader_open(). */
bool pt_patches_rebuild_list(struct pt_reader *reader, const struct pt_tree *base,
                             struct pt_error *err);
/* Before any other member: puts the patches by in a nameless file in `tree`, and sets *patches. */
bool pt_patches_receive(struct pt_reader *reader, int tree, int *patches, struct pt_error *err);

struct pt_patching {
    const pt_patch_table *table;
    int patches;
    const struct pt_tree *base;
    int tree;
    struct pt_lacking *lacking;
};

/*
 * Creates the patched files among `omitted`, as packed, and takes them out. Bytecode whose old
 * bytes are gone is dropped; other such files go into `lacking`.
 */
bool pt_patches_apply(const struct pt_patching *patching, pt_entries *omitted,
                      struct pt_error *err);
