/* Old prefixes in the members of zips, eggs and wheels. Only ptpack links this. */
#pragma once

#include "ptpack/relocate/leftover.h"

/* PT_LEFTOVER_NONE for any other file. It moves the descriptor's position. */
enum pt_leftover pt_find_leftover_in_zip(const struct pt_file_search *search, const char *path);
