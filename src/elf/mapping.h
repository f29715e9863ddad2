/* A file mapped for reading, which may be cut short or fail meanwhile. For one thread alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "ptpack/util/memory.h"

struct pt_byte_range {
    const char *start;
    size_t size;
};

struct pt_mapping;

/* NULL, with errno set, on failure. */
struct pt_mapping *pt_mapping_open(struct pt_arena *arena, int fd, struct pt_byte_range *whole);
/* Gives back the address space of all but these ranges. Those that lie elsewhere are ignored. */
void pt_mapping_keep_only(struct pt_mapping *mapping, struct pt_byte_range *ranges, size_t count);
/* Whether some page could not be read, and so was seen as zeros. */
bool pt_mapping_has_failed(const struct pt_mapping *mapping);
void pt_mapping_close(struct pt_mapping *mapping);
