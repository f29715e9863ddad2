/* What a tree holds now. No symlink is followed, so no listed path leads out of the tree. */
#pragma once

#include <sys/types.h>
#include <time.h>

#include "ptpack/util/text.h"

struct pt_disk_entry {
    const char *path;
    mode_t mode;
    uint64_t size;
    struct timespec mtime;
};

/* In strcmp() order of paths. */
typedef PT_VEC(struct pt_disk_entry) pt_listing;

/* Reads the folders on all cores. */
bool pt_list_tree(struct pt_arena *arena, int tree, pt_listing *listing, struct pt_error *err);
const struct pt_disk_entry *pt_listing_find(const pt_listing *listing, const char *path);
/* Whether the path lies in .ptpack/ and in none of the roots there. */
bool pt_is_metadata(const char *path);
