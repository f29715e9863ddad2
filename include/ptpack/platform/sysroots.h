/* conda-forge's compiler sysroots, which are the distributions' own builds of glibc. */
#pragma once

#include "ptpack/format/target.h"

/* "sysroot_linux-64" for x86_64, and if `arch` is NULL. */
const char *pt_sysroot_package(struct pt_arena *arena, const char *arch);
/* The newest release that is no newer than this glibc, or else the oldest. */
const char *pt_sysroot_within(const char *glibc);
/* The oldest release with at least this glibc, if the target's kernel and CPU can run it. */
const char *pt_sysroot_to_carry(const char *arch, const char *glibc,
                                const struct pt_target *target);
