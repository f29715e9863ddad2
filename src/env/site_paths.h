/* The files in site-packages that name code elsewhere: .pth, .egg-link, finders, direct_url.json.
 */
#pragma once

#include "dists.h"

struct pt_site_path {
    const struct pt_file *file;
    const char *path;                 /* absolute, as the file spells it */
    const char *tree;                 /* the project that `path` lies in, or `path` itself */
    const struct pt_package *package; /* may be NULL */
    bool is_required;                 /* an installed package cannot be imported without it */
};

typedef PT_VEC(struct pt_site_path) pt_site_paths;

/*
 * Also marks editable packages, adds those of egg-links, observes those that build on import, and
 * respells relative and percent-encoded paths so that they can be relocated.
 */
pt_site_paths pt_find_site_paths(struct pt_env *env, struct pt_dists *dists);
