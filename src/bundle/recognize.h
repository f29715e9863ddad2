/* Telling a bundle by its first bytes, where there is no trailer to go by. */
#pragma once

#include <stddef.h>

#include "ptpack/util/error.h"

/* PT_DAMAGED, with what they are instead, unless they are a bundle's as far as they go. */
bool pt_check_bundle_start(const void *bytes, size_t size, struct pt_error *err);
