/* Commands of pixi. They change its manifest, as the next `pixi add` would undo anything else. */
#pragma once

#include "command.h"

/* Whether the manifest names the conda package for this env. */
bool pt_pixi_names(struct pt_arena *arena, const struct pt_report *report, const char *name);
const char *pt_pixi_install_command(struct pt_arena *arena, const struct pt_report *report,
                                    const struct pt_change *change);
/* The same for requirements as pip takes them. */
const char *pt_pixi_wheel_command(struct pt_arena *arena, const struct pt_report *report,
                                  const pt_strings *requirements);
/* Adds Linux on `arch` to the project, and installs its conda packages at `prefix`. */
const char *pt_pixi_create_command(struct pt_arena *arena, const struct pt_report *report,
                                   const char *prefix, const char *arch);
