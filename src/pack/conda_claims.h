/* Keeping conda's hashes and sizes true for the files that packing or relocation changes. */
#pragma once

#include "ptpack/env/env.h"

typedef PT_VEC(struct pt_file *) pt_files;

/*
 * For an env whose files are hashed and planned. Where a conda record was right about a file on
 * the laptop, it is made right about the bytes in the archive, which are relocated for
 * `placement`, and gets a claim field if those can move. The records whose text has changed are
 * put in `edited`, to be hashed and planned again.
 */
bool pt_update_conda_claims(struct pt_env *env, const struct pt_placement *placement,
                            pt_files *edited, struct pt_error *err);
