/* --exclude and --include. Threads may share the filters. */
#pragma once

#include "ptpack/env/env.h"

struct pt_filters;

/* The last filter, counted from 1, that matches a path or a folder above it; 0 if none does. */
typedef size_t pt_ruling;

struct pt_filters *pt_filters_new(struct pt_arena *arena, const struct pt_env_options *options);

/* The ruling on a file, given that on its folder. */
pt_ruling pt_filters_rule(struct pt_filters *filters, const struct pt_file *file, pt_ruling folder);
/* The same, working down from the top of the file's root. */
pt_ruling pt_filters_rule_afresh(struct pt_filters *filters, const struct pt_file *file);
bool pt_filters_exclude(const struct pt_filters *filters, pt_ruling ruling);
/* Whether a later --include could bring back something from an excluded folder. */
bool pt_filters_may_undo(const struct pt_filters *filters, pt_ruling ruling);
/* Whether an --include spells out the name of this file, which we would leave out unasked. */
bool pt_filters_ask_for(struct pt_filters *filters, const struct pt_file *file);

void pt_filters_warn_of_unused(const struct pt_filters *filters);
