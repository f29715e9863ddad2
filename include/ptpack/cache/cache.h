/* The trees that `run` unpacks once on each node and shares between ranks and jobs. */
#pragma once

#include "ptpack/unpack/unpack.h"

/*
 * The bundle's tree in `folder`, or with NULL in this user's folder under $TMPDIR; it is unpacked
 * unless it is there and whole. The destination and base in `options` are not used: a delta
 * builds on `bases`, which are trees or bundles. *held is set as by pt_hold_for_start().
 */
const char *pt_cache_tree(struct pt_arena *arena, const char *folder,
                          const struct pt_unpack_options *options, const pt_strings *bases,
                          int *held, struct pt_error *err);
/*
 * A descriptor that keeps `clean` from a tree until we exec, or -1 if the tree is gone. A cached
 * tree or a generation also learns that it was started, if it may be written.
 */
int pt_hold_for_start(const char *path);
