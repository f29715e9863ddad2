/* Commands of pip and uv. They install what they name, and nothing that it depends on. */
#pragma once

#include "command.h"

/* A wheel with compiled code that an index supplied, so that its name is safe to ask for again. */
bool pt_is_index_wheel(const struct pt_package *package);
/* A published build that only its makers' own index has, such as torch 2.8.0+cu126. */
bool pt_is_variant_wheel(const struct pt_package *package);
/* "numpy<=2.3", or with "<" if this version's wheel claims to suit the target and does not. */
const char *pt_older_wheel_requirement(struct pt_arena *arena, const struct pt_report *report,
                                       const struct pt_package *package);
/* Replaces the env's wheels by ones for the target's glibc, which must be known. */
const char *pt_older_wheels_command(struct pt_arena *arena, const struct pt_report *report,
                                    const pt_strings *requirements);
const char *pt_add_wheels_command(struct pt_arena *arena, const struct pt_report *report,
                                  const pt_strings *requirements);
/*
 * Appends to `steps` the commands that give a new env for `arch` this one's wheels, to `fetched`
 * the names that they ask of an index, and to `left` those that no command can bring.
 */
void pt_copy_wheels(struct pt_arena *arena, const struct pt_report *report, const char *prefix,
                    const char *arch, pt_strings *steps, pt_strings *fetched, pt_strings *left);
