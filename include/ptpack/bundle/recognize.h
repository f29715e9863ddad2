/* Telling a bundle or a compressed file by its first bytes. */
#pragma once

#include <stddef.h>

#include "ptpack/util/error.h"

/* PT_DAMAGED, with what they are instead, unless they are a bundle's as far as they go. */
bool pt_check_bundle_start(const void *bytes, size_t size, struct pt_error *err);
/* "gzip" and so on; NULL if they are no compression's. */
const char *pt_compression_name(const void *bytes, size_t size);
