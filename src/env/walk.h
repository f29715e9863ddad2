/* Taking a folder of the laptop into an env, on all cores. */
#pragma once

#include "filter.h"
#include "git_ignores.h"

struct pt_env_walk {
    struct pt_root *root;
    const char *source; /* a folder, a file or a symlink, which is not followed */
    const char *place;
    struct pt_filters *filters;
    const struct pt_table *only;    /* if set, the paths in the bundle to take, folders too */
    struct pt_git_ignores *ignores; /* if set, what git ignores below `source` is excluded */
    bool skip_git;
    bool skip_envs;   /* other venvs and conda envs that lie in the folder */
    bool must_be_new; /* what the env already has is an error, but for folders */
};

/* Passes over env->left_out, the other roots, our stages, sockets, FIFOs and devices. */
bool pt_env_walk(struct pt_env *env, const struct pt_env_walk *walk, struct pt_error *err);
/* Adds what lies at `path` in the root to env->left_out, unless an --include asks for it. */
bool pt_env_leave_out(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                      const char *path);
