/* Judge this host, extract, verify, relocate, publish. */
#pragma once

#include "ptpack/bundle/signature.h"
#include "ptpack/format/manifest.h"

enum pt_audience {
    PT_FOR_WHOM_MODES_ALLOW, /* with a warning if the packed modes shut the group out */
    PT_FOR_OWNER,            /* the same modes, without the warning */
    PT_FOR_GROUP,
};

struct pt_unpack_options {
    const char *bundle;      /* "-" is standard input */
    const char *destination; /* NULL for ./NAME */
    const char *base;        /* the tree that a delta builds on, or NULL */
    const struct pt_key *trusted;
    struct pt_placement placement; /* a NULL prefix means the destination */
    struct pt_policy policy;       /* adds to the bundle's */
    const struct pt_target *host;  /* judged in place of this host, unless NULL */
    enum pt_audience audience;
    bool force;
    bool touch;
    bool skips_host;              /* nothing will run from the tree, so no host is judged */
    bool is_update;               /* the destination is a generation */
    struct pt_previous *previous; /* what it succeeds, or NULL */
};

struct pt_unpacked {
    const char *destination; /* absolute */
    const char *prefix;
    struct pt_manifest *manifest;
};

/* Prints the host's problems to standard error, and fails with PT_INCOMPATIBLE if any is an error.
 */
bool pt_unpack(struct pt_arena *arena, const struct pt_unpack_options *options,
               struct pt_unpacked *result, struct pt_error *err);
