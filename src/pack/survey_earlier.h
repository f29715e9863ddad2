/* In an env that we unpacked, .ptpack/ vouches for the files that are still as it says. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/relocate/search.h"

struct pt_earlier {
    pt_entries entries;
    struct pt_state state;
};

/* Also teaches the matcher the names that the tree has had. Leaves a fresh env's empty. */
bool pt_earlier_read(const struct pt_env *env, struct pt_earlier *earlier,
                     struct pt_matcher *matcher, struct pt_error *err);
/* Sets *vouched; if so, the file has taken over its earlier records, with all their room. */
bool pt_earlier_vouch(struct pt_arena *arena, const struct pt_earlier *earlier,
                      struct pt_file *file, const struct pt_file_search *search, bool *vouched,
                      struct pt_error *err);
