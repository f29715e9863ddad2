/* Commands of conda, mamba and micromamba that solve for the target. */
#pragma once

#include "command.h"

const char *pt_conda_install_command(struct pt_arena *arena, const struct pt_report *report,
                                     const struct pt_change *change);
/*
 * Makes an env at `prefix`, for Linux on `arch`, from what the user asked for. The packages named
 * in `freed` may have any version.
 */
const char *pt_conda_create_command(struct pt_arena *arena, const struct pt_report *report,
                                    const char *prefix, const char *arch, const pt_strings *freed);
/* Makes an env that holds the sysroot with that glibc. `folder` is already a shell word. */
const char *pt_conda_sysroot_command(struct pt_arena *arena, const struct pt_report *report,
                                     const char *folder, const char *glibc);
