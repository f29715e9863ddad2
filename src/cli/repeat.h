/* Packing again as a bundle was packed. */
#pragma once

#include "args.h"
#include "ptpack/bundle/bundle.h"

/*
 * Adds the bundle's options and waivers to those of `args`, which override them, and says what
 * cannot be repeated. `env_path` is the env that the user has named, or NULL.
 */
bool pt_repeat_options(struct pt_args *args, const struct pt_bundle *old, const char *env_path,
                       struct pt_error *err);
/* The same for a command that reads the env at `env_path` and packs nothing. */
void pt_repeat_reading(struct pt_args *args, const struct pt_bundle *old, const char *env_path);
