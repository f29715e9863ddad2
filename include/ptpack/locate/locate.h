/* Finding an env that was not named by its path. */
#pragma once

#include "ptpack/util/error.h"
#include "ptpack/util/memory.h"

/* As `conda -n`, `mamba -n` and `micromamba -n` would. */
const char *pt_locate_named_env(struct pt_arena *arena, const char *name, struct pt_error *err);
/* Whether the folder has a .venv or a .pixi/envs/default. */
bool pt_has_project_env(struct pt_arena *arena, const char *folder);
/* That env; if it has both or neither, the active one decides. Else PT_USAGE. */
const char *pt_locate_project_env(struct pt_arena *arena, const char *folder, struct pt_error *err);
/* PT_USAGE if none is active. */
const char *pt_locate_active_env(struct pt_arena *arena, struct pt_error *err);

/* What the bundle of the env at `path` is called, if --as does not say. `project` may be NULL. */
const char *pt_default_name(struct pt_arena *arena, const char *path, const char *project);
