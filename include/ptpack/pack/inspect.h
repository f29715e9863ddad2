/* From an env's path to its needs: the part of packing that `check` and `diff` share. */
#pragma once

#include "ptpack/pack/export.h"
#include "ptpack/relink/relink.h"

struct pt_inspect_options {
    struct pt_env_options env;
    struct pt_relink_options relink;
    pt_strings variables;    /* --env's KEY=VALUE */
    pt_strings traces;       /* --trace's files */
    struct pt_export export; /* all zeros for a bundle */
};

struct pt_inspection {
    struct pt_env *env;
    struct pt_relink *relink;
    struct pt_export export;
    struct pt_manifest manifest; /* all but what depends on the files' bytes */
};

struct pt_inspection *pt_inspect(struct pt_arena *arena, const char *path,
                                 const struct pt_inspect_options *options, struct pt_error *err);

/*
 * Makes the env what will be packed: edited copies (in the folder `scratch`), our own scripts,
 * hashes and records. Gives the entries, and completes the manifest but for its frames and the
 * hash of the list.
 */
bool pt_inspection_complete(struct pt_inspection *inspection, const char *scratch,
                            pt_entries *entries, struct pt_error *err);
