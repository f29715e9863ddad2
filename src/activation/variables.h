#pragma once

#include "ptpack/util/text.h"

/* In a value, it stands for the env's path. */
#define PT_PREFIX_MARK "{prefix}"

/* Whether a shell takes it for one. */
bool pt_is_variable_name(const char *name);
/* The value with `prefix` in place of each mark. */
const char *pt_fill_in_prefix(struct pt_arena *arena, const char *value, const char *prefix);
/* The KEY of KEY=VALUE. */
const char *pt_variable_key(struct pt_arena *arena, const char *variable);
