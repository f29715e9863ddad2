/* The names that new versions of files have until they are renamed. */
#pragma once

#include <stdbool.h>

#include "ptpack/util/memory.h"

/* A path beside `path` that no other `number` gives. */
const char *pt_temp_name_beside(struct pt_arena *arena, const char *path, size_t number);
bool pt_is_temp_name(const char *path);
