/* Whether the files that have errors were loaded in a traced run. */
#pragma once

#include "context.h"

/* Last: says so in each error, and changes its ways out to match. */
void pt_note_what_was_loaded(struct pt_rule_context *context);
