/*
 * Walking a tree of folders on all cores. The folders at one depth are read in parallel, and their
 * entries are then handed over one by one, in order of names, so that results are reproducible.
 */
#pragma once

#include "ptpack/util/error.h"

/* A name that a worker has read from a folder. */
struct pt_walk_entry {
    void *folder;  /* the caller's item for that folder */
    int folder_fd; /* for fstatat() and the like; the walk does not stat entries */
    const char *name;
};

/* Each callback gets `context`, and ends the walk by failing. */
struct pt_walk_visitor {
    void *context;
    /* On a worker: sets *item to the caller's record of the entry, or leaves it NULL to skip it. */
    bool (*examine)(void *context, const struct pt_walk_entry *entry, void **item,
                    struct pt_error *err);
    /*
     * On a worker, with errno set: a folder could not be opened or, if `was_opened`, read to its
     * end. Returns true to go on without the rest of it.
     */
    bool (*unreadable)(void *context, void *folder, bool was_opened, struct pt_error *err);
    /* On the calling thread. To enter a folder, sets *enter to its path, which is not copied. */
    bool (*collect)(void *context, void *item, const char **enter, struct pt_error *err);
};

/*
 * Walks the folder at `path`, whose item is `top`. Paths are relative to `dir`, and a symlink at
 * the end of one is not followed.
 */
bool pt_walk_folders(int dir, const char *path, void *top, const struct pt_walk_visitor *visitor,
                     struct pt_error *err);
