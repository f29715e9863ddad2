/* What activation would do on the laptop. */
#pragma once

#include "ptpack/env/env.h"
#include "shell_reader.h"

/* Stands for the folders that the calling shell has in the watched variable. */
#define PT_CALLERS_FOLDERS "\003"

/* Scripts often ask whether a search path is set, so they are read both ways. */
struct pt_readings {
    struct pt_shell if_set; /* to PT_CALLERS_FOLDERS */
    struct pt_shell if_unset;
};

/* Reads conda's variables, --env's `variables`, a venv's edited script and the hooks, in order. */
bool pt_activation_read(const struct pt_env *env, const pt_strings *variables, const char *watched,
                        struct pt_readings *readings, struct pt_error *err);
/* Whether programs get the same folders from activation either way. */
bool pt_readings_agree(const struct pt_readings *readings);

/* Gives the shell the variables that are set before any script runs. */
void pt_activation_begin(const struct pt_env *env, struct pt_shell *shell);
/* Reads what pixi does on activation, if the env has that. */
bool pt_activation_read_pixi(const struct pt_env *env, struct pt_shell *shell,
                             struct pt_error *err);
/* Whether it is packed with a project, or was unpacked with one. */
bool pt_env_has_project(const struct pt_env *env);
