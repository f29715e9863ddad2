/* The locales that travel with a carried glibc, which cannot read another release's. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/system/system.h"

/*
 * Puts the system's UTF-8 locales, from their folders and its archive, under locale/ in the root.
 * Of a machine that has hundreds, it takes C.UTF-8 and en_US.UTF-8.
 */
bool pt_carry_locales(struct pt_env *env, struct pt_root *root, const struct pt_system *system,
                      struct pt_error *err);
