#pragma once

#include "parse.h"

/* Prints --help: that of the command, if one was named, else that of the whole program. */
void pt_print_help(const struct pt_program *program, const struct pt_invocation *invocation);
