/* Packages that `pip install --user` put in ~/.local, which does not travel. */
#pragma once

#include "dists.h"

/* Observes each package that the env requires and that only the user's site has. */
void pt_observe_user_site(struct pt_env *env, const struct pt_dists *dists);
