/* Old prefixes that stay where they are. */
#pragma once

#include "ptpack/format/record.h"
#include "ptpack/relocate/search.h"

/* Whether a binary holds an old prefix outside its records and its debugging sections. */
bool pt_has_leftover_prefix(const struct pt_file_search *search, const pt_records *records);
