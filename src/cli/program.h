/* The way from argv to an exit status, which the two programs share. */
#pragma once

#include "commands.h"

int pt_program_main(const struct pt_program *program, int argc, char **argv);
