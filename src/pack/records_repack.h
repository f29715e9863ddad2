/* In an env that we unpacked, files that are still as unpacked keep the records they came with. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/relocate/search.h"

struct pt_repack {
    pt_entries entries;
    struct pt_state state;
};

/* Also teaches the matcher the names that the tree has had. Leaves a fresh env's empty. */
bool pt_repack_read_records(const struct pt_env *env, struct pt_repack *repack,
                            struct pt_matcher *matcher, struct pt_error *err);
/* Sets *is_intact; if so, the file has taken over its old records, with all their padding. */
bool pt_repack_reuse_records(struct pt_arena *arena, const struct pt_repack *repack,
                             struct pt_file *file, const struct pt_file_search *search,
                             bool *is_intact, struct pt_error *err);
