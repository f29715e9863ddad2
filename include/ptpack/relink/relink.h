/* Changing where ELF files look for their libraries: RPATHs, --provided, --vendor, --carry-glibc.
 */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/scan/traced.h"
#include "ptpack/system/system.h"

struct pt_relink_options {
    bool vendor;
    pt_strings vendor_globs;
    bool carry_glibc;
    const struct pt_policy *policy;
    struct pt_traces *traces; /* may be NULL */
    const char *glibc_root;   /* the folder to carry glibc from; NULL for the laptop's */
};

struct pt_relink;

/*
 * After pt_scan_read(): adds roots, drops provided libraries, and edits the facts in memory, so
 * that the verdict judges what will be shipped. Needs no patchelf. Leaves the files sorted.
 */
struct pt_relink *pt_relink_plan(struct pt_env *env, const struct pt_system *laptop,
                                 const struct pt_relink_options *options, struct pt_error *err);
/* Makes the edited copies in the folder `scratch`, checks them, and gives them their records. */
bool pt_relink_apply(struct pt_relink *relink, const char *scratch, struct pt_error *err);
