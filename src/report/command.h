/* What the commands of all managers share: shell words, and facts about the env. */
#pragma once

#include "ptpack/report/report.h"

/* A change to the env's conda packages. */
struct pt_change {
    pt_strings specs;
    pt_strings removed; /* names of packages that stand in the way */
    const char *cuda;   /* the CUDA to solve for, or NULL for the target's */
    unsigned cpu_level; /* the same for the x86-64 level, or 0 */
};

/* Each text quoted, after a prefix such as "--allow ". */
const char *pt_shell_words(struct pt_arena *arena, const char *before_each,
                           const pt_strings *texts);
/* The name if the laptop's PATH has it or the laptop is not here; else `known`, if that is there.
 */
const char *pt_program_word(struct pt_arena *arena, const struct pt_report *report,
                            const char *name, const char *known);

bool pt_report_is_on_cluster(const struct pt_report *report);
/* " -y", or nothing on the cluster, which cannot see whether `create` would replace an env. */
const char *pt_create_confirmation(const struct pt_report *report);
/* NULL if it is not known. */
const char *pt_target_glibc(const struct pt_report *report);
/* The folder on the laptop of the env, or else of its base Python. */
const char *pt_source_of(const struct pt_report *report, enum pt_root_kind kind);
/* NULL if it is not installed. */
const struct pt_package *pt_installed(const struct pt_report *report, enum pt_package_kind kind,
                                      const char *name);
/* "3.12", or NULL. */
const char *pt_python_version(struct pt_arena *arena, const struct pt_report *report);
/* The CUDA to solve for on a laptop without a GPU; NULL if the env has no conda builds for one. */
const char *pt_cuda_to_keep(const struct pt_report *report);
/* conda's name for Linux on an architecture, which is x86-64 if NULL. */
const char *pt_linux_subdir(struct pt_arena *arena, const char *arch);
