/* What pip, uv and setuptools have installed: dist-info, egg-info and eggs. */
#pragma once

#include "ptpack/env/env.h"

/* A site-packages folder that the env's Python reads. */
struct pt_site {
    const char *place;
    const char *source;
};

struct pt_dist {
    const char *info;  /* its dist-info or egg-info on the laptop */
    const char *place; /* of that, in the bundle */
    /* NULL if it is a conda package's own, or one before it on sys.path hides it. */
    struct pt_package *package;
};

struct pt_dists {
    PT_VEC(struct pt_site) sites;
    PT_VEC(struct pt_dist) installed;
};

/* Adds the root's sites and what they hold, and makes packages the owners of their files. */
void pt_dists_read(struct pt_env *env, const struct pt_root *root, struct pt_dists *dists);
/* Adds the package that a dist-info or egg-info describes; NULL if none, or if it is known. */
struct pt_package *pt_dists_add_package(struct pt_env *env, const char *info);
/* The paths on the laptop of the scripts and data that a package has outside its site. */
pt_strings pt_dist_files_elsewhere(struct pt_arena *arena, const char *info, const char *bin);
/* Gives the package the files at and below `place` that have no owner. Sorts the files. */
void pt_dists_own_tree(struct pt_env *env, const char *place, const struct pt_package *package);
