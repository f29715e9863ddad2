/* Whether an old prefix, in any spelling, stands at one slash. */
#pragma once

#include "ptpack/relocate/hit.h"

struct pt_match {
    struct pt_hit hit; /* without its offset and text */
    const char *start;
    const char *end;
};

/* `at` is a slash or starts an escape, in bytes from `start` up to `end`. */
bool pt_match_at(const struct pt_matcher *matcher, const char *start, const char *at,
                 const char *end, struct pt_match *match);
