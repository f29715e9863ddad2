/* Where the settings of conda, mamba and micromamba say that envs are. */
#pragma once

#include "ptpack/util/text.h"

/* In order of precedence, with ~ and variables expanded. */
struct pt_condarc {
    pt_strings envs_dirs;
    pt_strings root_prefixes;
    pt_strings files_read;
};

/* Each adds to what is there, so call them in this order, which is that of precedence. */
void pt_condarc_read_user(struct pt_arena *arena, struct pt_condarc *settings);
void pt_condarc_read_base(struct pt_arena *arena, const char *base, struct pt_condarc *settings);
void pt_condarc_read_system(struct pt_arena *arena, struct pt_condarc *settings);
