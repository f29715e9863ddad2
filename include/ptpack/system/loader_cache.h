/* /etc/ld.so.cache, in the old format, the new one, or both. */
#pragma once

#include "ptpack/util/table.h"
#include "ptpack/util/text.h"

struct pt_loader_cache {
    pt_strings names;      /* in the cache's order */
    struct pt_table paths; /* by name: the entry that any CPU can use, if there is one */
};

/* The libraries for one architecture. What is cut short or out of bounds is passed over. */
struct pt_loader_cache pt_loader_cache_parse(struct pt_arena *arena, const char *bytes, size_t size,
                                             const char *arch);
