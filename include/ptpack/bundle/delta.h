/* Which files a delta leaves out. Packing and unpacking must agree on it. */
#pragma once

#include "ptpack/format/entry.h"
#include "ptpack/util/table.h"

struct pt_base {
    pt_entries entries;
    struct pt_table by_sha256;
};

struct pt_base *pt_base_new(struct pt_arena *arena, const pt_entries *entries);
/* The base's file with the entry's bytes, at the same path if it can be; NULL if there is none. */
const struct pt_entry *pt_base_find(const struct pt_base *base, const struct pt_entry *entry);
