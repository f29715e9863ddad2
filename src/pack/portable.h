/*
 * An export that starts wherever it is opened. A record may be packed as any bytes, so these files
 * are packed in a form that finds the tree, and relocation still gives what it gives for a bundle.
 */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/pack/export.h"

/* For an env that is hashed and planned. Edited copies go in the folder `scratch`. */
bool pt_make_portable(struct pt_env *env, const struct pt_export *export, const char *scratch,
                      struct pt_error *err);
