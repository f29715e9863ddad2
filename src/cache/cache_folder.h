/* The folder in which `run` keeps its trees. They are named KEY, KEY-1, KEY-2 and so on. */
#pragma once

#include "ptpack/util/error.h"
#include "ptpack/util/memory.h"

enum {
    PT_CACHE_KEY_LENGTH = 32, /* in hex digits */
};

/* The absolute path of `folder`, or with NULL of this user's folder under $TMPDIR. */
const char *pt_cache_folder(struct pt_arena *arena, const char *folder);
/* Whoever can write in the folder chooses the programs that the job runs. */
bool pt_cache_check_private(const char *folder, struct pt_error *err);
bool pt_cache_is_tree_name(const char *name);
/* The path of the first tree that has this one's key. */
const char *pt_cache_first_tree(struct pt_arena *arena, const char *tree);
/* Of the lock under which the trees with this one's key are made and removed. */
const char *pt_cache_lock_path(struct pt_arena *arena, const char *tree);
