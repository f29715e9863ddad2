/* What the user has said about findings, now or when packing. */
#pragma once

#include "ptpack/util/json.h"

struct pt_waiver {
    const char *rule;
    const char *file;
    const char *version; /* may be NULL */
};

struct pt_policy {
    /* Kept in the bundle. */
    PT_VEC(struct pt_waiver) waivers;
    pt_strings provided;
    /* For this run alone. */
    pt_strings allow;
    bool strict;
    bool unpacking; /* a `module load` may follow, so private libraries only warn */
};

/* Whether a --provided pattern names the library. */
bool pt_policy_provides(const struct pt_policy *policy, const char *soname);
json_t *pt_policy_to_json(const struct pt_policy *policy);
bool pt_policy_from_json(struct pt_arena *arena, const json_t *json, struct pt_policy *policy,
                         struct pt_error *err);
