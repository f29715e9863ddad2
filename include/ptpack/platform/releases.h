/* The libraries and version names that each release of glibc and of GCC has. */
#pragma once

#include "ptpack/format/target.h"
#include "ptpack/platform/libraries.h"

/* These two go by target->glibc, which must be set, and pt_has_glibc_versions(). */
enum pt_answer pt_glibc_has_library(const struct pt_target *target, const char *soname);
enum pt_answer pt_glibc_has_version(const struct pt_target *target, const char *soname,
                                    const char *version);

/* Whether updates of the target's distribution add this symbol, under a version that it lacked. */
bool pt_glibc_may_have_backport(const struct pt_target *target, const char *soname,
                                const char *version, const char *symbol);

/* For libstdc++, libgcc_s, libgomp and libgfortran; unknown for any other library. */
enum pt_answer pt_gcc_has_version(const struct pt_target *target, const char *soname,
                                  const char *version);
/* Fills in a missing cxxabi and libgcc from the GCC release that target->glibcxx belongs to. */
void pt_gcc_complete(struct pt_target *target);

/* The highest number among the names of a family, or NULL. */
const char *pt_highest_version(const pt_strings *names, const char *family);

/* The library that held a symbol of today's libc in that release of glibc; NULL if libc did. */
const char *pt_glibc_library_before_move(const char *symbol, const char *release);

/* The last release whose symbols pt_glibc_arm_version_of() knows. */
#define PT_LAST_ARM_GLIBC "2.39"
/* The oldest version, as "GLIBC_2.25", under which aarch64 has a symbol of glibc, libmvec aside. */
const char *pt_glibc_arm_version_of(const char *symbol);
