/* The distributions that can be named as a target. */
#pragma once

#include "ptpack/format/target.h"

struct pt_preset {
    const char *name;
    const char *title;
    const char *aliases; /* with spaces between them */
    const char *glibc, *glibcxx, *cxxabi, *libgcc;
    const char *kernel;          /* the release's first, and so never more than a hint */
    unsigned unverified;         /* of enum pt_figure */
    const char *updated_glibcxx; /* where updates bring a newer libstdc++; else NULL */
};

/* Ended by one without a name. */
extern const struct pt_preset pt_presets[];

/* By name or alias, whatever the letter case, punctuation and point release; else NULL. */
const struct pt_preset *pt_preset_find(struct pt_arena *arena, const char *typed);
/* NULL if none is spelt much like it. */
const struct pt_preset *pt_preset_nearest(struct pt_arena *arena, const char *typed);
/* The one with the oldest libstdc++ among those that have this glibc, or the last before it. */
const struct pt_preset *pt_preset_for_glibc(const char *glibc);
struct pt_target *pt_preset_target(struct pt_arena *arena, const struct pt_preset *preset);
