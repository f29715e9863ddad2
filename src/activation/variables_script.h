/* The script that sets the variables on activation: conda's own, and those of --env. */
#pragma once

#include "ptpack/env/env.h"

/* The shell functions that set the env's own variables and those of the list. */
bool pt_variables_write(const struct pt_env *env, const pt_strings *variables,
                        struct pt_buffer *script, struct pt_error *err);
/* As it must stand between double quotes in sh, fish and csh. */
const char *pt_double_quoted(struct pt_arena *arena, const char *text);
