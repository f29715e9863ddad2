/* Where libraries keep what they download, and the variables that send them elsewhere. */
#pragma once

#include "ptpack/util/text.h"

struct pt_cache {
    const char *name;
    const char *place;     /* where the bundle would have it */
    const char *variables; /* KEY=VALUE for each, with spaces between */
    bool has_models;       /* its layout tells where one model ends */
};

struct pt_cached {
    const struct pt_cache *cache; /* NULL if the path lies in none */
    const char *top;              /* the cache's folder */
    const char *model;            /* the file or folder in it that the path is part of */
};

/* NULL if no cache has that name. */
const struct pt_cache *pt_cache_named(const char *name);
/* Goes by the usual names of folders, and by the variables with which this shell moves them. */
struct pt_cached pt_cache_of(struct pt_arena *arena, const char *path);
