/* .ptpack/patches.jsonl: which files of a delta are patches, and against what. */
#pragma once

#include "ptpack/format/entry.h"

struct pt_patch {
    const char *path;
    const char *from; /* the path in the base */
    uint64_t offset;  /* in .ptpack/patches */
    uint64_t size;
    /* From pt_patch_table_resolve() on, the entries of those paths: */
    const struct pt_entry *entry;
    const struct pt_entry *source;
};

/* In strcmp() order of paths. */
typedef PT_VEC(struct pt_patch) pt_patch_table;

void pt_patch_table_write(const pt_patch_table *table, struct pt_buffer *lines);
/* These two fail with PT_DAMAGED. */
bool pt_patch_table_read(struct pt_arena *arena, const char *lines, size_t size,
                         pt_patch_table *table, struct pt_error *err);
bool pt_patch_table_resolve(pt_patch_table *table, const pt_entries *entries,
                            const pt_entries *base, struct pt_error *err);
/* NULL if the file is not patched. */
const struct pt_patch *pt_patch_table_find(const pt_patch_table *table, const char *path);
/* The bytes of all the patches. */
uint64_t pt_patch_table_size(const pt_patch_table *table);
/* Whether `entry` may be a patch against `source`. */
bool pt_may_patch(const struct pt_entry *entry, const struct pt_entry *source);
