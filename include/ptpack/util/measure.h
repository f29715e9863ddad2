/* How much a file or folder holds, for telling a user. It gives up on a huge one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct pt_measure {
    size_t entries;  /* all that it has seen below the top */
    size_t files;    /* the plain files that count */
    uint64_t size;   /* of all that counts, but folders */
    bool is_partial; /* there was too much, or something unreadable */
};

/* Whether a path counts, with all below it. */
typedef bool pt_counts_fn(void *context, const char *path, mode_t mode);
/* It follows no symlink. */
struct pt_measure pt_measure_tree(const char *path, pt_counts_fn *counts, void *context);
