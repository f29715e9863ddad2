/* Where a tree keeps its modulefile, and the scripts behind activation and `run`. */
#pragma once

#include "ptpack/util/text.h"

#define PT_MODULES_FOLDER ".ptpack/modulefiles"
#define PT_SHELL_FOLDER ".ptpack/shell"
#define PT_FUNCTIONS_PATH PT_SHELL_FOLDER "/functions.sh"
#define PT_VARIABLES_PATH PT_SHELL_FOLDER "/variables.sh"
/* What pixi does on activation. It lies outside .ptpack/, so that packing again keeps it. */
#define PT_PIXI_SCRIPT_PATH "bin/activate.pixi"
/* Run by a shell with the arguments PREFIX hooks|no-hooks COMMAND..., it activates and execs. */
#define PT_LAUNCH_PATH PT_SHELL_FOLDER "/launch.sh"

/* Appends the shell that runs these scripts, with its options. */
void pt_push_launch_shell(struct pt_arena *arena, pt_strings *words, bool has_bash);

/* The env's name, as Environment Modules and Lmod both take it and no shell needs it quoted. */
const char *pt_module_name(struct pt_arena *arena, const char *env_name);
