/* Taking files from a system, whose symlinks lead to its own files and not to the laptop's. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/system/system.h"

/* Puts the system's file or folder at `place`, if it has one. Symlinks travel as copies. */
bool pt_put_from_system(struct pt_env *env, struct pt_root *root, const char *place,
                        const struct pt_system *system, const char *path, struct pt_error *err);
