/* Whether a library that the roots lack is one that the env cannot do without. */
#pragma once

#include "ptpack/format/needs.h"

/* The link's laptop copy is passed over for a namesake that some other module loads first. */
bool pt_link_relies_on_namesake(const struct pt_link *link);
/* Whether it is an error for any target to lack the library of a link that has no provider. */
bool pt_link_is_vital(const struct pt_object *object, const struct pt_link *link);
/* Whether a folder of LD_LIBRARY_PATH could come before the one in which the library was found. */
bool pt_link_yields_to_library_path(const struct pt_link *link);
