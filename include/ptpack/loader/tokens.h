/* $ORIGIN, $LIB and $PLATFORM in search paths and in the names of libraries. */
#pragma once

#include "ptpack/util/text.h"

bool pt_starts_at_origin(const char *path);
/*
 * All that the path may stand for in a file opened in the folder `origin`. Nothing if it starts at
 * the current folder, which could be anywhere.
 */
pt_strings pt_expand_tokens(struct pt_arena *arena, const char *path, const char *origin,
                            const char *arch);
