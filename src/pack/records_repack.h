/* In a root that we unpacked, files that are still as unpacked keep the records they came with. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/relocate/search.h"

/* An unpacked tree, whose folder `old_place` is now being packed at `place`. */
struct pt_repack {
    const char *place;
    const char *old_place;
    pt_entries entries;
    pt_roots roots;
    struct pt_state state;
};

typedef PT_VEC(struct pt_repack *) pt_repacks;

/* Also teaches the matcher the names that the trees have had. */
bool pt_repack_read_records(const struct pt_env *env, pt_repacks *repacks,
                            struct pt_matcher *matcher, struct pt_error *err);
/* Sets *reused if the file has taken over its old records, with all their padding. */
bool pt_repack_reuse_records(struct pt_arena *arena, const pt_repacks *repacks,
                             struct pt_file *file, const struct pt_file_search *search,
                             bool *reused, struct pt_error *err);
