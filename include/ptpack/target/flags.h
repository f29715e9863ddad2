/* The target that the user named. */
#pragma once

#include "ptpack/format/target.h"

/* As typed; NULL where not given. */
struct pt_target_flags {
    const char *target;
    const char *glibc;
    const char *glibcxx;
    const char *arch;
    const char *driver;
    pt_strings gpus;
    const struct pt_target *inherited; /* stands in for `target`, for an update */
};

/* Whether --target takes this value for a profile or a root folder. */
bool pt_target_names_path(struct pt_arena *arena, const char *name);
/* With no flags, *target is `packed_for`, which may be NULL. */
bool pt_target_choose(struct pt_arena *arena, const struct pt_target_flags *flags,
                      struct pt_target *packed_for, struct pt_target **target,
                      struct pt_error *err);
