/* Searching a file, in bounded memory: its hash, its kind and the old prefixes in it. */
#pragma once

#include "ptpack/relocate/hit.h"

struct pt_file_search {
    int fd;
    uint64_t size;
    const struct pt_matcher *matcher;
    struct pt_digest sha256;
    bool has_nul;
    bool is_text;               /* it has no NUL and, if it has hits, is no other kind of data */
    PT_VEC(struct pt_hit) hits; /* in order; one that is no whole path may overlap the next */
    bool has_more_hits;         /* than are kept in `hits` */
};

/* Reads the first `size` bytes, and adds them to the progress bar. `path` is that in the tree. */
bool pt_search_file(struct pt_arena *arena, const struct pt_matcher *matcher, const char *path,
                    int fd, uint64_t size, struct pt_file_search *search, struct pt_error *err);
/* Goes through all hits, for which it reads the file again if they were too many to keep. */
bool pt_search_each_hit(const struct pt_file_search *search, pt_hit_fn *visit, void *context,
                        struct pt_error *err);
/* Up to `limit` bytes of the searched file from `offset`, and a NUL; NULL on failure. */
char *pt_search_read(struct pt_arena *arena, const struct pt_file_search *search, uint64_t offset,
                     size_t limit, struct pt_error *err);
