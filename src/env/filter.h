/* --exclude and --include. Threads may share the filters. */
#pragma once

#include "ptpack/env/env.h"

struct pt_filters;

/* The last filter, counted from 1, that matches a path or a folder above it; 0 if none does. */
typedef size_t pt_filter_match;

struct pt_filters *pt_filters_new(struct pt_arena *arena, const struct pt_env_options *options);

/* The match for a file, given that for its folder. */
pt_filter_match pt_filters_match(struct pt_filters *filters, const struct pt_file *file,
                                 pt_filter_match folder);
/* The same, working down from the top of the file's root. */
pt_filter_match pt_filters_match_from_root(struct pt_filters *filters, const struct pt_file *file);
bool pt_filters_exclude(const struct pt_filters *filters, pt_filter_match match);
/* Whether a later --include could bring back something from an excluded folder. */
bool pt_filters_may_include_below(const struct pt_filters *filters, pt_filter_match match);
/* Whether an --include spells out the name of this file, which we would leave out unasked. */
bool pt_filters_ask_for(struct pt_filters *filters, const struct pt_file *file);

void pt_filters_warn_of_unused(const struct pt_filters *filters);
