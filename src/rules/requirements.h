/*
 * How a rule raises the floor. It does so whatever the target is, and also with none, so it must
 * call these before it returns on account of the target.
 */
#pragma once

#include "context.h"

/* In the order of the report. */
enum pt_floor_part {
    PT_FLOOR_GLIBC,
    PT_FLOOR_GLIBCXX,
    PT_FLOOR_CXXABI,
    PT_FLOOR_LIBGCC,
    PT_FLOOR_KERNEL,
    PT_FLOOR_CPU,
    PT_FLOOR_DRIVER,
};

/* `set_by` is shown to the user: a package's name, or a file that no package owns. */
void pt_raise_floor(struct pt_rule_context *context, enum pt_floor_part part, const char *value,
                    const char *set_by);
/* The file needs at least this much of any target. */
void pt_require(struct pt_rule_context *context, const struct pt_object *object,
                enum pt_floor_part part, const char *value);
/* The file needs a loader of this release or later. False if the one that would run is older. */
bool pt_require_loader(struct pt_rule_context *context, const struct pt_object *object,
                       const char *release);
/* For a numbered version of glibc, libstdc++ or libgcc_s, such as GLIBC_2.27; else false. */
bool pt_require_version(struct pt_rule_context *context, const struct pt_object *object,
                        const char *soname, const char *version);

/* Whether a rule would refuse the file on the context's target. */
typedef bool pt_refusal_test(const struct pt_rule_context *context, const struct pt_object *object,
                             const void *data);
/*
 * For what has no release in its name: puts the rule's own test to each release of glibc, GLIBCXX
 * or CXXABI, and requires the first that passes. Nothing is required if the oldest does, or none.
 */
void pt_require_first_accepted(struct pt_rule_context *context, const struct pt_object *object,
                               enum pt_floor_part part, pt_refusal_test *is_refused,
                               const void *data);

/* Puts the floor in order, once all rules have run. */
void pt_sort_floor(struct pt_rule_context *context);
