/* A target's figures as people type them, in flags and in profiles. */
#pragma once

#include "ptpack/format/target.h"

/*
 * The plain spelling of a value of the profile's `key`: "2.17" for glibc's "GLIBC_2.17". NULL,
 * with PT_USAGE, if it is no such value.
 */
const char *pt_figure_parse(struct pt_arena *arena, const char *key, const char *typed,
                            struct pt_error *err);
/* Adds the GPUs of a comma-separated list; PT_USAGE, listing the known ones, for any other. */
bool pt_figure_add_gpus(struct pt_arena *arena, pt_strings *gpus, const char *typed,
                        struct pt_error *err);
