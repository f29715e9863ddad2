/* Old prefixes that stay where they are. */
#pragma once

#include "ptpack/format/record.h"
#include "ptpack/relocate/search.h"

enum pt_leftover {
    PT_LEFTOVER_NONE,
    PT_LEFTOVER_FOUND,
    PT_LEFTOVER_UNKNOWN, /* it is compressed in a way that we cannot read, or too large */
};

/* Whether the file at `path` holds an old prefix outside its records and debugging sections. */
bool pt_find_leftover(const struct pt_file_search *search, const char *path,
                      const pt_records *records, enum pt_leftover *leftover, struct pt_error *err);
/* Names every one of the files, if there are any, in as many lines as that takes. */
void pt_warn_of_leftovers(const char *message, const pt_strings *paths);
