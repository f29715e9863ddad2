#pragma once

#include "args.h"
#include "ptpack/unpack/unpack.h"

/* For a command whose operands are a bundle and perhaps where it goes. */
struct pt_unpack_options pt_unpack_options_of(const struct pt_args *args);
