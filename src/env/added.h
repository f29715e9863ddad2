/* --add PATH[=PLACE] */
#pragma once

#include "filter.h"

/* Makes a root of each folder or file. */
bool pt_take_added(struct pt_env *env, struct pt_filters *filters, const pt_strings *arguments,
                   struct pt_error *err);
