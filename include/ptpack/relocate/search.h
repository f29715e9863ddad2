/* One pass over a file, in bounded memory: its hash, its kind and the old prefixes in it. */
#pragma once

#include "ptpack/relocate/matcher.h"

#define PT_HIT_LIMIT 1000000

struct pt_hit {
    uint64_t offset;
    const struct pt_old_prefix *prefix;
    bool starts_path;
    bool ends_name;
};

struct pt_file_search {
    int fd;
    uint64_t size;
    const struct pt_matcher *matcher;
    struct pt_digest sha256;
    bool is_text;               /* it has no NUL */
    PT_VEC(struct pt_hit) hits; /* in order; one that is no whole path may overlap the next */
    bool too_many;              /* there are more hits than the limit */
};

/* Reads the first `size` bytes, and adds them to the progress bar. */
bool pt_search_file(struct pt_arena *arena, const struct pt_matcher *matcher, int fd, uint64_t size,
                    struct pt_file_search *search, struct pt_error *err);
/* Up to `limit` bytes of the searched file from `offset`, and a NUL; NULL on failure. */
char *pt_search_read(struct pt_arena *arena, const struct pt_file_search *search, uint64_t offset,
                     size_t limit, struct pt_error *err);
