/* From a manifest and a target to what the user reads. */
#pragma once

#include <stdio.h>

#include "ptpack/format/manifest.h"

struct pt_report {
    struct pt_manifest *manifest;   /* for an env, one with no entries or frames yet */
    const struct pt_target *target; /* may be NULL */
    struct pt_verdict verdict;
};

typedef PT_VEC(const struct pt_finding *) pt_finding_list;

/*
 * Judges, applies manifest->policy (--strict, waivers, and --allow, whose matches become waivers
 * and whose misses warn), and works out the remedies.
 */
struct pt_report *pt_report_new(struct pt_arena *arena, struct pt_manifest *manifest,
                                const struct pt_target *target);

/* Turns into notes the warnings that the bundle got when it was packed. */
void pt_report_demote_known_warnings(struct pt_arena *arena, struct pt_report *report);

enum pt_report_length {
    PT_REPORT_PROBLEMS, /* errors and warnings; nothing if there are none */
    PT_REPORT_BRIEF,    /* also the verdict or the floor, waivers, and a count of the notes */
    PT_REPORT_FULL,
};

void pt_report_print(const struct pt_report *report, enum pt_report_length length, FILE *stream);
/* The object that `check --json` prints. */
json_t *pt_report_to_json(const struct pt_report *report);
/* The floor and a summary of the GPU stack, as indented lines. */
void pt_report_print_floor(const struct pt_report *report, FILE *stream);
