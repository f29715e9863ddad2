/* Starting a command in an env where it lies, activated as it will be on the cluster. */
#pragma once

#include "ptpack/env/env.h"

/*
 * Appends the words to put before a command: a shell that activates the env and then execs it. The
 * scripts that the env lacks are written into `folder`, which must last as long as that shell.
 */
bool pt_launcher_prepare(const struct pt_env *env, const char *folder, bool runs_hooks,
                         pt_strings *words, struct pt_error *err);
