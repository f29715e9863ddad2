/* Unpacking a delta whose base is given as bundles, and not as a tree. */
#pragma once

#include "ptpack/unpack/unpack.h"

struct pt_bases {
    /* Trees or bundles. The rest of a chain may lie beside these, or beside the delta. */
    const pt_strings *named;
    /* The chain is unpacked in a stage for this path, and is gone afterwards. */
    const char *stage_for;
    /* Saves unpacking a bundle of the chain: sets *tree to its tree and holds that, or gives -1. */
    int (*find_tree)(const void *context, const char *bundle, const char **tree);
    const void *context;
};

/* As pt_unpack(), with `bases` in place of the base in `options`. */
bool pt_unpack_on_bases(struct pt_arena *arena, const struct pt_unpack_options *options,
                        const struct pt_bases *bases, struct pt_error *err);
