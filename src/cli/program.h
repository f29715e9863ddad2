/* What the two programs share: a table of commands, and the way from argv to an exit status. */
#pragma once

#include "commands.h"
#include "options.h"

struct pt_command {
    const char *name;
    enum pt_command_id id;
    pt_command_fn *run;
    size_t least_operands;
    size_t most_operands;
    const char *synopsis; /* all that follows the program's name */
    const char *summary;
};

struct pt_program {
    const char *name;
    const char *purpose;
    const struct pt_command *commands; /* the first is the default */
    size_t command_count;
    const char *examples;
    const char *other_program;
    const char *other_commands; /* those that only it has, between spaces */
    const char *own_bundle;     /* the path of this program, if it is a .run file */
};

int pt_program_main(const struct pt_program *program, int argc, char **argv);
