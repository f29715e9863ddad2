/* The source trees of editable installs, as roots. */
#pragma once

#include "filter.h"
#include "site_paths.h"

/*
 * Fails, saying what to do, if an installed package's tree is gone. `included` gets the places of
 * the trees that another root holds already.
 */
bool pt_take_editables(struct pt_env *env, struct pt_filters *filters, pt_site_paths *site_paths,
                       struct pt_table *included, struct pt_error *err);
void pt_warn_of_large_editables(struct pt_env *env);
