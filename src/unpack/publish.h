/* Giving a finished tree its place. If another has filled that meanwhile, errnum is ENOTEMPTY. */
#pragma once

#include "ptpack/util/error.h"

struct pt_publication {
    const char *tree;
    const char *folder;
    const char *stage; /* holds the tree, and afterwards what it replaced */
    bool replaces;
};

/* In one rename. */
bool pt_publish(const struct pt_publication *publication, struct pt_error *err);
/* Name by name, from a stage inside the folder. */
bool pt_publish_in_place(const struct pt_publication *publication, struct pt_error *err);
