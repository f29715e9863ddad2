/* Inspect, judge, and write one file. */
#pragma once

#include "ptpack/bundle/chain.h"
#include "ptpack/bundle/sink.h"
#include "ptpack/pack/inspect.h"

struct pt_pack_options {
    const char *env_path;
    const char *output; /* NULL for NAME.SUFFIX, "-" for standard output */
    bool force;
    bool share; /* the group may read and run whatever the owner may */
    struct pt_inspect_options inspect;
    struct pt_target *target; /* may be NULL */
    struct pt_sink_options sink;
    const char *base;             /* the bundle that a delta builds on, or NULL */
    const struct pt_chain *chain; /* of `base`; if set, the delta is of patches */
    pt_strings recorded;          /* the manifest's options */
    const struct pt_key *trusted;
    struct pt_placement placement;
};

struct pt_packed {
    const struct pt_manifest *manifest;
    const struct pt_env *env;
    const char *output;   /* NULL for a stream */
    uint64_t output_size; /* of a file */
    const char *unpacker; /* the ptunpack to take along, or NULL */
};

/* Prints the verdict to standard error; if it is no, fails with PT_INCOMPATIBLE and no message. */
bool pt_pack(struct pt_arena *arena, const struct pt_pack_options *options,
             struct pt_packed *result, struct pt_error *err);
