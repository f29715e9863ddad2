/* The env that a command line names, and how to read it. */
#pragma once

#include "args.h"
#include "ptpack/pack/inspect.h"

/* The operand, -p, -n, or else the active env. */
const char *pt_source_path(const struct pt_args *args, struct pt_error *err);
struct pt_inspect_options pt_source_options(const struct pt_args *args);
/* With --trust, the env must have been unpacked from a bundle that the key signed. */
bool pt_source_check_trust(const struct pt_args *args, const char *path, struct pt_error *err);
/* With no env named or active, a current folder that has one of its own stands for --project. */
const struct pt_args *pt_source_imply_project(const struct pt_args *args);
