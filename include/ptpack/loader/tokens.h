/* $ORIGIN, $LIB and $PLATFORM in search paths and in the names of libraries; glibc-hwcaps. */
#pragma once

#include "ptpack/format/needs.h"
#include "ptpack/platform/queries.h"
#include "ptpack/util/text.h"

#define PT_HWCAPS_FOLDER "glibc-hwcaps"
/* What $LIB means to Red Hat's and SUSE's loaders, and a name for Debian's lib/ARCH-linux-gnu. */
#define PT_LIB_64 "lib64"
#define PT_LIB_MULTIARCH "multiarch"

struct pt_hwcaps {
    const char *name;
    unsigned level;
};

/* Its subfolders in the loader's order, up to one without a name. */
extern const struct pt_hwcaps pt_hwcaps[];

/* Whether a loader looks in them. `release` may be NULL; EL8's lenient loader has a backport. */
bool pt_loader_knows_hwcaps(const char *release, bool is_lenient);

bool pt_starts_at_origin(const char *path);
/* It starts with a slash or $ORIGIN, and so does not depend on the current folder. */
bool pt_is_anchored_path(const char *path);
/*
 * All that the path may stand for in a file opened in the folder `origin`. Nothing if it starts at
 * the current folder, which could be anywhere.
 */
pt_strings pt_expand_tokens(struct pt_arena *arena, const char *path, const char *origin,
                            const char *arch);
/* The part of that which holds for the loader of the glibc in `libc_folder`. */
pt_strings pt_expand_for_glibc(struct pt_arena *arena, const char *path, const char *origin,
                               const char *arch, const char *libc_folder);

/* What the path's $PLATFORM may be: from glibc 2.26 on, "haswell" on Intel CPUs with AVX2. */
pt_strings pt_platforms_of_path(struct pt_arena *arena, const char *path, const char *arch);
/* The part of pt_expand_tokens() that one of those gives. With $LIB, PT_LIB_64's comes first. */
pt_strings pt_expand_for_platform(struct pt_arena *arena, const char *path, const char *origin,
                                  const char *arch, const char *platform);

/* Both meanings of $LIB, and then NULL. */
extern const char *const pt_lib_meanings[];
/* Whether $LIB has that meaning to the loader that runs the env on the target. */
enum pt_answer pt_lib_means(const struct pt_needs *needs, const struct pt_target *target,
                            const char *lib);
/* Whether it may have; true for NULL, which in a link stands for any meaning. */
bool pt_lib_may_mean(const struct pt_needs *needs, const struct pt_target *target, const char *lib);
