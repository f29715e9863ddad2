/* Where in a pixi.toml or pyproject.toml an environment's packages and requirements are set. */
#pragma once

#include "ptpack/format/manager.h"

/*
 * For manager->environment, sets `feature`, and lists as `specs` the keys that bear on it:
 * "default.dependencies.numpy", "gpu.system-requirements.cuda".
 */
void pt_pixi_manifest_read(struct pt_arena *arena, const char *text, struct pt_manager *manager);
