/* How a rule adds a finding: it makes one, completes it, and adds it. */
#pragma once

#include "context.h"

/* A finding on a file, with its package, the files that lead to it, and --allow if that helps. */
struct pt_finding pt_finding_on(const struct pt_rule_context *context,
                                const struct pt_object *object, enum pt_severity severity,
                                const char *message);
struct pt_finding pt_finding_on_gpu_file(const struct pt_gpu_file *file, enum pt_severity severity,
                                         const char *message);
/* The cause of all that ails a file whose CUDA is too new for the target's driver; else NULL. */
const char *pt_gpu_driver_cause(const struct pt_rule_context *context,
                                const struct pt_gpu_file *file);
/* Under the current rule's name. One with the same file and message is merged into the first. */
void pt_add_finding(struct pt_rule_context *context, const struct pt_finding *finding);
/* An error, or a warning if this figure of the target is unverified. */
enum pt_severity pt_error_if_sure(const struct pt_rule_context *context, enum pt_figure figure);
/* NULL if the env has no namesake of the library. */
const char *pt_off_path_detail(const struct pt_rule_context *context, const struct pt_link *link);
/* For a remedy that takes ptpack or the env as it was packed, which the cluster lacks. */
const char *pt_laptop_advice(const struct pt_rule_context *context, const char *advice);
