/* The part of an update that is patches: its file list, and the files that have changed. */
#pragma once

#include "ptpack/bundle/chain.h"
#include "ptpack/bundle/delta.h"
#include "ptpack/bundle/sink.h"
#include "ptpack/env/env.h"
#include "ptpack/format/patch_table.h"

struct pt_patches {
    /* Given: */
    struct pt_env *env; /* hashed */
    const pt_entries *entries;
    const struct pt_chain *chain;
    const struct pt_base *base;
    const char *scratch;
    int level; /* of compression */
    /* Made: */
    pt_patch_table table; /* whose offsets are those in the scratch file */
};

/* Patches each changed file whose old bytes the chain has, unless that would save nothing. */
bool pt_patches_make(struct pt_patches *patches, struct pt_error *err);
/* Completes and writes the header, and then the list's patch, the table and the files' patches. */
bool pt_patches_write(const struct pt_patches *patches, struct pt_header *header,
                      const struct pt_buffer *list, struct pt_sink *sink, int64_t mtime,
                      struct pt_error *err);
