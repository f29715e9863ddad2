/* A hash table from strings to pointers, in an arena; all zeros is empty. Keys are not copied. */
#pragma once

#include "ptpack/util/memory.h"

struct pt_table {
    struct pt_table_slot *slots;
    size_t count;
    size_t capacity;
};

/* NULL if absent. Threads may look up at once while nobody puts. */
void *pt_table_get(const struct pt_table *table, const char *key);
/* Replaces any old value; putting NULL removes it. */
void pt_table_put(struct pt_arena *arena, struct pt_table *table, const char *key,
                  const void *value);
