/* Listing the folders of a SquashFS image that is compressed with gzip, as ours are. */
#pragma once

#include <stdint.h>

#include "ptpack/util/memory.h"

struct pt_squashfs_entry {
    const char *name;
    uint64_t inode_block; /* from the start of the inode table */
    size_t inode_offset;
};

typedef PT_VEC(struct pt_squashfs_entry) pt_squashfs_entries;

/* The first few hundred entries of a folder, or of the top for NULL. None if it is unreadable. */
pt_squashfs_entries pt_squashfs_list(struct pt_arena *arena, int fd,
                                     const struct pt_squashfs_entry *folder);
