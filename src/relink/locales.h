/* The locales that travel with a carried glibc, which cannot read another release's. */
#pragma once

#include "ptpack/env/env.h"

/*
 * Puts the UTF-8 locales of `folder`, and of the archive in it, under locale/ in the root. Of a
 * machine that has hundreds, it takes C.UTF-8 and en_US.UTF-8.
 */
bool pt_carry_locales(struct pt_env *env, struct pt_root *root, const char *folder,
                      struct pt_error *err);
