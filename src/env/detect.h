/* Telling what kind of folder a path on the laptop is. */
#pragma once

#include <stdbool.h>

#include "ptpack/env/personal.h"
#include "ptpack/util/memory.h"

bool pt_is_conda_env(struct pt_arena *arena, const char *folder);
bool pt_is_venv(struct pt_arena *arena, const char *folder);
