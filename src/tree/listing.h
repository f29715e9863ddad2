/* What a tree holds now. No symlink is followed, so no listed path leads out of the tree. */
#pragma once

#include <sys/types.h>
#include <time.h>

#include "ptpack/format/entry.h"

struct pt_disk_entry {
    const char *path;
    mode_t mode;
    dev_t device;
    ino_t inode;
    uint64_t size;
    struct timespec mtime;
    struct timespec ctime;
    bool is_mounted; /* a folder that is a mount point, or anything below one */
    int read_error;  /* the errno with which reading a folder failed, or 0 */
};

/* In strcmp() order of paths. */
typedef PT_VEC(struct pt_disk_entry) pt_listing;

/* Reads the folders on all cores. It enters a mount point only if that is among `entries`. */
bool pt_list_tree(struct pt_arena *arena, int tree, const pt_entries *entries, pt_listing *listing,
                  struct pt_error *err);
/* Fails if one of the tree's own folders could not be read. */
bool pt_listing_check_complete(const pt_listing *listing, const pt_entries *entries,
                               struct pt_error *err);
const struct pt_disk_entry *pt_listing_find(const pt_listing *listing, const char *path);
/* Whether the path lies in .ptpack/ and in none of the roots there. */
bool pt_is_metadata(const char *path);
/* Whether it is one of the files that we keep in .ptpack/ beside the listed ones. */
bool pt_is_bookkeeping(const char *path);
