/* Knowing what a pack wrote by its content. Both fail only if the file cannot be read. */
#pragma once

#include <stdint.h>

#include "ptpack/util/error.h"

/* A bundle, a .run file, or an export of any format. */
bool pt_recognize_output(int fd, uint64_t size, bool *is_output, struct pt_error *err);
/* A ptunpack of any version and architecture. A .run file holds an env as well, so it is none. */
bool pt_recognize_unpacker(int fd, uint64_t size, bool *is_unpacker, struct pt_error *err);
