/* Searching what is compressed in R's databases and data files, and in small gzip files. */
#pragma once

#include "ptpack/relocate/search.h"

/* Passes over any other file. Sets *is_unread if it is R's, and not all of it could be read. */
bool pt_search_compressed(const struct pt_file_search *search, const char *path, pt_hit_fn *visit,
                          void *context, bool *is_unread, struct pt_error *err);
