/* The command line of both programs. */
#pragma once

#include "ptpack/bundle/signature.h"
#include "ptpack/env/env.h"
#include "ptpack/target/flags.h"

/* Options that were not given are zero. */
struct pt_args {
    struct pt_arena *arena; /* lasts as long as the command */
    pt_strings operands;
    char **command; /* what follows `--`, for a command that runs one; ended by NULL */

    const char *env_path;
    const char *env_name;
    struct pt_env_options env;
    struct pt_target_flags target;
    struct pt_policy policy;
    bool vendor;
    pt_strings vendor_globs;
    bool carry_glibc;
    const char *glibc_root;
    pt_strings variables;
    pt_strings traces;

    const char *output;
    const char *format;
    const char *compress_level;
    const char *arcroot;
    bool zip_symlinks;
    bool no_zip64;
    const char *base;
    bool is_update;
    bool full;
    const struct pt_chain *chain; /* of `base`, for an update */
    pt_strings bases;             /* each of ptunpack's --base; `base` is the last */
    const char *sign;
    const char *trust;
    const struct pt_key *trusted; /* --trust's key, loaded */

    const char *dest_prefix;
    pt_strings maps;
    struct pt_placement placement; /* those two, parsed */
    bool touch;
    bool share;
    const char *dir;
    const char *older_than;
    bool no_hooks;
    pt_strings binds;

    bool json;
    bool quick;
    bool files;
    bool sbom;
    bool force;
    bool quiet;
    const char *threads;
    bool help;
    bool version;
};
