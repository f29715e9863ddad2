/*
 * A venv's bin/activate gives way to ours. One that its user has edited is kept beside ours, which
 * sources it: only the whole script is sure to do what it did.
 */
#pragma once

#include "env_text.h"

#define PT_VENV_SCRIPT_PATH "bin/activate.venv"
/* What the kept script's `deactivate` is called. */
#define PT_VENV_DEACTIVATE "_ptpack_venv_deactivate"

/* The script as it is to be kept. Its file is NULL if there is none to keep. */
bool pt_venv_script_read(const struct pt_env *env, struct pt_env_text *script,
                         struct pt_error *err);
/* Warns of edits that are not kept: to our own lines, and to the scripts for fish and csh. */
bool pt_warn_of_lost_lines(const struct pt_env *env, struct pt_error *err);
