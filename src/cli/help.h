#pragma once

#include "parse.h"

/* Prints --help: all the options of the command, if one was named, else an overview. */
void pt_print_help(const struct pt_program *program, const struct pt_invocation *invocation);
