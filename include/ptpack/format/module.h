/* Where a tree keeps its modulefile, and the scripts behind activation and `run`. */
#pragma once

#include "ptpack/util/memory.h"

#define PT_MODULES_FOLDER ".ptpack/modulefiles"
#define PT_SHELL_FOLDER ".ptpack/shell"
#define PT_FUNCTIONS_PATH PT_SHELL_FOLDER "/functions.sh"
#define PT_VARIABLES_PATH PT_SHELL_FOLDER "/variables.sh"
/* Run by a shell with the arguments PREFIX hooks|no-hooks COMMAND..., it activates and execs. */
#define PT_LAUNCH_PATH PT_SHELL_FOLDER "/launch.sh"

/* The env's name, as Environment Modules and Lmod both take it and no shell needs it quoted. */
const char *pt_module_name(struct pt_arena *arena, const char *env_name);
