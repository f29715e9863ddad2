/* A bundle and the earlier ones that it builds on, as far as they lie beside it. */
#pragma once

#include "ptpack/bundle/bundle.h"
#include "ptpack/format/patch_table.h"
#include "ptpack/util/table.h"

/*
 * The shortest chain that leads to the bundle's ID, oldest first. It starts with a full bundle if
 * that can be had. Bundles are known by their IDs, whatever their files are called.
 */
pt_strings pt_chain_paths(const struct pt_bundle *bundle);

struct pt_chain_file {
    const struct pt_entry *entry; /* its path, size and hash alone */
    const struct pt_patch *patch; /* NULL if it travels whole */
};

/* What is kept of one bundle: not its list, as a chain may be long. */
struct pt_chain_bundle {
    const char *path;
    struct pt_digest id;
    struct pt_table stored; /* from a hash in hex to a struct pt_chain_file */
};
/* The same for an ID, among the bundles `near` and beside them. Empty if none has that ID. */
pt_strings pt_chain_paths_to(struct pt_arena *arena, const struct pt_digest *id,
                             const pt_strings *near);

struct pt_chain {
    struct pt_arena *arena;
    pt_strings paths;
    PT_VEC(struct pt_chain_bundle *) bundles; /* those that could be read, oldest first */
    struct pt_buffer list;                    /* the text of the bundle's file list */
    pt_entries entries;                       /* which stay in the bundle's arena after the drop */
};

/* PT_USAGE if the bundle's list cannot be rebuilt, for want of an earlier one. */
struct pt_chain *pt_chain_open(const struct pt_bundle *bundle, struct pt_error *err);
void pt_chain_drop(struct pt_chain **chain);
