/* Profiles: targets in files, probed or written by hand. doc/targets.md describes them. */
#pragma once

#include "ptpack/format/target.h"

#define PT_PROFILE_LIMIT (32 * PT_MIB)

/* NULL, with PT_USAGE, if it is malformed or says nothing. Warns of keys that it ignores. */
struct pt_target *pt_profile_parse(struct pt_arena *arena, const char *text, size_t size,
                                   struct pt_error *err);
/* The same for a file, which may be a pipe. The target is labelled with its name. */
struct pt_target *pt_profile_read(struct pt_arena *arena, const char *path, struct pt_error *err);
/* A line for each key and for each library, which keeps a long profile easy to read and to edit. */
void pt_profile_write(const struct pt_target *target, struct pt_buffer *text);
