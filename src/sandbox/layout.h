/* What the sandbox shows, and where. */
#pragma once

#include "mounts.h"
#include "ptpack/sandbox/sandbox.h"

#define PT_SANDBOX_HOME "/try/home"
#define PT_SANDBOX_USER "user"
#define PT_SANDBOX_HOST "node"

struct pt_layout {
    struct pt_arena *arena;
    struct pt_sandbox_options options;
    struct pt_mounts mounts;
    const char *tree;   /* on the laptop, as are the next two */
    const char *home;   /* may be NULL */
    const char *folder; /* the current one */
    const char *work;   /* its place in the sandbox */
    pt_strings blocked; /* the added files that lie in it, or in an input */
};

/* Fills in all but `arena` and `options`, and makes the sandbox's own folders and files. */
bool pt_layout_make(struct pt_layout *layout, struct pt_error *err);
/* The laptop's path that one of the sandbox stands for. */
const char *pt_layout_map_back(const struct pt_layout *layout, const char *place);
