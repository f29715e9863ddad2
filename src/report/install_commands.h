/* conda and pip commands that install builds for the target's glibc, which must be known. */
#pragma once

#include "ptpack/report/report.h"

/* Past this many packages, pins are unlikely to solve. */
enum {
    PT_MOST_PINS = 5
};

/* Each text quoted, after a prefix such as "--allow ". */
const char *pt_shell_words(struct pt_arena *arena, const char *before_each,
                           const pt_strings *texts);
/* Installs the pins, or with too many, makes the env anew. */
const char *pt_conda_command(struct pt_arena *arena, const struct pt_report *report,
                             const pt_strings *pins);
/* Reinstalls the packages from older wheels. */
const char *pt_pip_command(struct pt_arena *arena, const struct pt_report *report,
                           const pt_strings *names);
/* Makes a new env with conda's Python. */
const char *pt_conda_python_command(struct pt_arena *arena, const struct pt_report *report);
