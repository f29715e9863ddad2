/* Paths as settings files spell them. */
#pragma once

#include "ptpack/util/memory.h"

/* The value of a variable of this process; NULL if it is unset or empty. */
const char *pt_variable_value(const char *name);
/* Replaces $NAME, ${NAME} and ${NAME:-DEFAULT}. A variable that is not set stays as it is. */
const char *pt_expand_variables(struct pt_arena *arena, const char *text);
/* The same, and then a leading ~ or ~USER. */
const char *pt_expand_path(struct pt_arena *arena, const char *text);
