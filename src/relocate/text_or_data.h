/* Telling text, in any encoding, from data in which a string must keep its length. */
#pragma once

#include "ptpack/relocate/search.h"

/* For a file that has hits and no NUL. */
bool pt_is_text(const struct pt_file_search *search, const char *path, bool *is_text,
                struct pt_error *err);
