/* From argv to a command and its arguments. */
#pragma once

#include "commands.h"

struct pt_invocation {
    const struct pt_command *command; /* set even if parsing fails */
    bool is_command_named;
    struct pt_args args;
};

/* Fills in all but args.trusted; args.arena must be set. Fails with PT_USAGE. */
bool pt_parse(const struct pt_program *program, int argc, char **argv,
              struct pt_invocation *invocation, struct pt_error *err);
/* Does to `args` what the option does on the command line. `value` may be NULL, and is not copied.
 */
void pt_store_option(struct pt_args *args, const struct pt_option *option, const char *value);
/* An option's value as a whole number. */
bool pt_parse_number(const char *option, const char *text, long lowest, long highest, long *number,
                     struct pt_error *err);
/* The bits of all of a program's commands. */
unsigned pt_commands_of(const struct pt_program *program);
