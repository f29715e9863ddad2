/* Giving an env its next generation, or an earlier one again. Failures leave it as it was. */
#pragma once

#include "ptpack/unpack/unpack.h"

struct pt_updated {
    const char *env; /* absolute */
    unsigned generation;
    unsigned previous;            /* or 0 */
    struct pt_manifest *manifest; /* the generation's */
    size_t linked;                /* the files that it shares with the previous one */
    bool was_current;             /* this very delta had been applied, so nothing was done */
};

/* The destination in `options` is the env. With `force`, its tree need not be readable. */
bool pt_update(struct pt_arena *arena, const struct pt_unpack_options *options,
               struct pt_updated *result, struct pt_error *err);
/* With `force`, also to a generation that has lost files. `trusted` may be NULL. */
bool pt_rollback(struct pt_arena *arena, const char *env, const struct pt_key *trusted, bool force,
                 struct pt_updated *result, struct pt_error *err);
