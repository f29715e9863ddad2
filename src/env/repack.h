/* An env that ptunpack made, being packed again. */
#pragma once

#include "filter.h"

/* Sets env->unpacked_from if there is a .ptpack/, and leaves out all of that folder but its roots.
 */
bool pt_repack_read_metadata(struct pt_env *env, struct pt_error *err);
/* Takes the roots that the env came with, at the places that they have. */
bool pt_repack_take_roots(struct pt_env *env, struct pt_filters *filters, struct pt_error *err);
