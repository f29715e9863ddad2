/* What `pixi shell-hook` prints, which is bash. */
#pragma once

#include "ptpack/util/text.h"

/* It either exports a variable or sources a script. */
struct pt_pixi_step {
    const char *name; /* NULL for a script */
    const char *word; /* the value as the shell is to read it, quotes and all; the script's path */
};

typedef PT_VEC(struct pt_pixi_step) pt_pixi_steps;

/* Leaves out what our own activation does, and what only serves pixi on this machine. */
bool pt_pixi_hook_parse(struct pt_arena *arena, const char *text, pt_pixi_steps *steps,
                        struct pt_error *err);
/* Runs pixi, which runs and installs nothing. */
bool pt_pixi_hook_ask(struct pt_arena *arena, const char *manifest, const char *environment,
                      pt_pixi_steps *steps, struct pt_error *err);
