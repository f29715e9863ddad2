/*
 * A function per command; the number of operands is already checked. A failure with an empty
 * message sets the exit status and prints nothing more.
 */
#pragma once

#include "args.h"
#include "options.h"

typedef bool pt_command_fn(const struct pt_args *args, struct pt_error *err);

struct pt_command {
    const char *name;
    enum pt_command_id id;
    pt_command_fn *run;
    size_t min_operands;
    size_t max_operands;
    const char *synopsis; /* all that follows the program's name */
    const char *summary;
    bool runs_command;          /* one must follow `--`, and our own failures give 125 */
    const char *common_options; /* the names that lead its --help, between spaces */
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

pt_command_fn pt_command_pack;
pt_command_fn pt_command_update;
pt_command_fn pt_command_check;
pt_command_fn pt_command_trace;
pt_command_fn pt_command_try;
pt_command_fn pt_command_info;
pt_command_fn pt_command_diff;
pt_command_fn pt_command_targets;

pt_command_fn pt_command_unpack;
pt_command_fn pt_command_update_env;
pt_command_fn pt_command_rollback;
pt_command_fn pt_command_probe;
pt_command_fn pt_command_check_host;
pt_command_fn pt_command_relocate;
pt_command_fn pt_command_verify;
pt_command_fn pt_command_run;
pt_command_fn pt_command_list;
pt_command_fn pt_command_clean;
