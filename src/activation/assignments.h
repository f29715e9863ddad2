/* What activation would do on the laptop. */
#pragma once

#include "ptpack/env/env.h"
#include "shell_reader.h"

/* Reads conda's variables, --env's `variables`, a venv's edited script and the hooks, in order. */
bool pt_activation_read(const struct pt_env *env, const pt_strings *variables,
                        struct pt_shell *shell, struct pt_error *err);
