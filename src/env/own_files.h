/* The files that packing itself uses or leaves behind, which never travel. */
#pragma once

#include "filter.h"

/*
 * Drops and names the signing key, this run's output and logs, earlier bundles and exports, and
 * their ptunpack. Call it once files have their owners, and links have been followed.
 */
bool pt_leave_out_own_files(struct pt_env *env, struct pt_filters *filters,
                            const struct pt_env_options *options, struct pt_error *err);
