/*
 * A function per command; the number of operands is already checked. A failure with an empty
 * message sets the exit status and prints nothing more.
 */
#pragma once

#include "args.h"

typedef bool pt_command_fn(const struct pt_args *args, struct pt_error *err);

pt_command_fn pt_command_pack;
pt_command_fn pt_command_check;
pt_command_fn pt_command_info;
pt_command_fn pt_command_diff;
pt_command_fn pt_command_targets;

pt_command_fn pt_command_unpack;
pt_command_fn pt_command_probe;
pt_command_fn pt_command_check_host;
pt_command_fn pt_command_relocate;
pt_command_fn pt_command_verify;
pt_command_fn pt_command_run;
