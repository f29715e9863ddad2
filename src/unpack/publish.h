/* Giving a finished tree its place. If another has filled that meanwhile, errnum is ENOTEMPTY. */
#pragma once

#include "ptpack/util/error.h"

struct pt_publication {
    const char *tree;
    const char *folder;
    const char *stage; /* holds the tree */
    const char *kept;  /* an empty folder for what it replaces; NULL if it may replace nothing */
};

/* Whether this name in a folder belongs to no tree, and stays when the folder is filled. */
bool pt_name_stays(const char *name);
/* In one rename. */
bool pt_publish(const struct pt_publication *publication, struct pt_error *err);
/* Name by name, from a stage inside the folder. */
bool pt_publish_in_place(const struct pt_publication *publication, struct pt_error *err);
