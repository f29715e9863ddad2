/* What the user has said about findings, now or when packing. */
#pragma once

#include "ptpack/format/finding.h"

struct pt_waiver {
    const char *rule;
    const char *file;
    const char *version; /* may be NULL */
    bool if_unloaded;    /* from --allow-unloaded, so it holds only where that would waive */
};

struct pt_policy {
    /* Kept in the bundle. */
    PT_VEC(struct pt_waiver) waivers;
    pt_strings provided;
    /* For this run alone. */
    pt_strings allow;
    bool allow_unloaded;
    bool strict;
    bool unpacking; /* a `module load` may follow, so private libraries only warn */
};

/* Whether a --provided pattern names the library. */
bool pt_policy_provides(const struct pt_policy *policy, const char *soname);
/*
 * Raises warnings under --strict, then turns the errors that are waived into notes. What --allow
 * or --allow-unloaded matches joins the waivers. Gives the patterns that matched no error.
 */
pt_strings pt_apply_policy(struct pt_arena *arena, struct pt_policy *policy, pt_findings *findings);
json_t *pt_policy_to_json(const struct pt_policy *policy);
bool pt_policy_from_json(struct pt_arena *arena, const json_t *json, struct pt_policy *policy,
                         struct pt_error *err);
