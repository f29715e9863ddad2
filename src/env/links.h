/* Symlinks, once all roots are known. */
#pragma once

#include "ptpack/env/env.h"

/*
 * Makes links into a root relative, replaces those that stand for an installed file by that
 * file, and observes the rest of those that leave the roots.
 */
void pt_fix_links(struct pt_env *env);
