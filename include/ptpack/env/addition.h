/* The value of --add: PATH[=PLACE]. */
#pragma once

#include "ptpack/util/memory.h"

struct pt_addition {
    const char *path; /* absolute, as the user spelled it */
    const char *place;
};

struct pt_addition pt_addition_parse(struct pt_arena *arena, const char *argument);
