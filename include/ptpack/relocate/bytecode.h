/* Python's bytecode, which is valid while its header holds the time and size of its source. */
#pragma once

#include "ptpack/util/text.h"

#define PT_BYTECODE_HEADER_SIZE 16

/* The source that `path` caches, or NULL if it is no such file. */
const char *pt_bytecode_source(struct pt_arena *arena, const char *path);
/* Where the header keeps the source's time; 0 if it goes by a hash, or is not Python's. */
size_t pt_bytecode_time_offset(const char header[PT_BYTECODE_HEADER_SIZE]);
/* Whether the header goes by time, and has this one. */
bool pt_bytecode_has_time(const char header[PT_BYTECODE_HEADER_SIZE], int64_t mtime);
/* If the header has the time `from`, gives it `to` and returns true. */
bool pt_bytecode_retime(char header[PT_BYTECODE_HEADER_SIZE], int64_t from, int64_t to);
