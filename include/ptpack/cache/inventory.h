/* The trees that an env's updates or `run` have made, for `list` and `clean`. */
#pragma once

#include <stdint.h>

#include "ptpack/format/manifest.h"

struct pt_stored_tree {
    const char *path;
    const struct pt_header *header; /* NULL if it cannot be read */
    unsigned generation;            /* 0 for any other tree */
    bool is_current;
    int64_t unpacked;
    int64_t last_used; /* when it was last current or started */
};

struct pt_inventory {
    struct pt_arena *arena;
    const char *env; /* NULL for a cache */
    const char *folder;
    PT_VEC(struct pt_stored_tree) trees; /* the oldest first */
};

/* A plain tree counts as its own current one. */
bool pt_inventory_of_env(struct pt_arena *arena, const char *env, struct pt_inventory *inventory,
                         struct pt_error *err);
/* `folder` is NULL for the default. One that does not exist holds no trees. */
bool pt_inventory_of_cache(struct pt_arena *arena, const char *folder,
                           struct pt_inventory *inventory, struct pt_error *err);
/* Reads again whether one of its trees is current, and when it was last used. */
bool pt_inventory_refresh(const struct pt_inventory *inventory, struct pt_stored_tree *tree,
                          struct pt_error *err);
