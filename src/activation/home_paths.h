/* Relocation finds no path that a script spells as ~/proj or $HOME/proj. */
#pragma once

#include "ptpack/env/env.h"

/* The script with each such path that lies in a root spelled from the env's own variable. */
const char *pt_respell_home_paths(const struct pt_env *env, const char *script);
