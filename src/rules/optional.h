/* Parts that packages bring along unasked, and whose absence stops nothing else. */
#pragma once

#include "context.h"

/* Fills in the context's `standard_files`, `plug_in_files` and `linked_packages`. */
void pt_find_optional_parts(struct pt_rule_context *context);
/* Whether the library serves only such a part: Python's Tk, or an MPI's plug-in for GPUs. */
bool pt_link_is_optional(const struct pt_rule_context *context, const struct pt_object *object,
                         const struct pt_link *link);
/* Whether the scripts are a package's helpers, and not what it was installed for. */
bool pt_shebang_is_optional(const struct pt_rule_context *context,
                            const struct pt_shebang *shebang);
