/* Telling what kind of folder a path on the laptop is. */
#pragma once

#include <stdbool.h>

#include "ptpack/util/memory.h"

bool pt_is_conda_env(struct pt_arena *arena, const char *folder);
bool pt_is_venv(struct pt_arena *arena, const char *folder);
/* The real path of the home folder, or NULL. */
const char *pt_real_home(struct pt_arena *arena);
/* A folder that holds much besides any one env or project: /usr, /opt, the home folder. */
bool pt_is_shared_folder(const char *path);
