/* The source trees of editable installs, as roots. */
#pragma once

#include "dists.h"
#include "filter.h"

/* Fails, saying what to do, if an installed package's tree is gone. */
bool pt_take_editables(struct pt_env *env, struct pt_filters *filters, struct pt_dists *dists,
                       struct pt_error *err);
