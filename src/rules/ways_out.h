/* Which ways out (enum pt_way_out) would work for a file. */
#pragma once

#include "context.h"

/*
 * PT_WAY_CARRY_GLIBC if the laptop's glibc would load the file on the target, PT_WAY_CARRY_SYSROOT
 * if only one of conda's would, else 0. The loader must be of `release` or later, unless NULL.
 */
unsigned pt_way_carry_glibc(const struct pt_rule_context *context, const struct pt_object *object,
                            const char *release);
/* That, and a build for the target's glibc. */
unsigned pt_ways_around_glibc(const struct pt_rule_context *context,
                              const struct pt_object *object);
/* Adds the ways in which the laptop's copy of a library, not glibc's, could travel and load. */
void pt_offer_laptop_copy(const struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link, struct pt_finding *finding);
