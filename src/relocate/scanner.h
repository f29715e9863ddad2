/* Finding the old prefixes in a stream of bytes, in bounded memory. */
#pragma once

#include "ptpack/relocate/hit.h"

/* It stays in the processor's cache from the read through the hash to the search. */
#define PT_SCANNER_CHUNK ((size_t)96 * 1024)

struct pt_scanner {
    const struct pt_matcher *matcher;
    pt_hit_fn *visit;
    void *context;
    bool is_stopped; /* by `visit` */
    struct pt_buffer window;
    uint64_t offset; /* of the window, in the stream */
    size_t searched; /* no new hit starts before this, in the window */
    struct pt_buffer spelled;
};

/* Where to put the next `size` bytes. Set the first three fields and zero the rest before. */
char *pt_scanner_reserve(struct pt_scanner *scanner, size_t size);
/* Takes `size` of those bytes. The hits near their end come with the next, or with the last. */
void pt_scanner_advance(struct pt_scanner *scanner, size_t size, bool is_last);
void pt_scanner_drop(struct pt_scanner *scanner);
