/* The trees that `run` unpacks once on each node and shares between ranks and jobs. */
#pragma once

#include "ptpack/unpack/unpack.h"

/*
 * The bundle's tree in `folder`, or with NULL in this user's folder under $TMPDIR; it is unpacked
 * unless it is there and whole. The destination in `options` is not used.
 */
const char *pt_cache_tree(struct pt_arena *arena, const char *folder,
                          const struct pt_unpack_options *options, struct pt_error *err);
