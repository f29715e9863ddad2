/* What a system prints about itself, as people paste or save it. */
#pragma once

#include "ptpack/format/target.h"

/* The version in the output of `ldd --version` or of libc.so.6; NULL if the text is neither. */
const char *pt_pasted_glibc(struct pt_arena *arena, const char *text);
/* From that, a preset's name, or the text of /etc/os-release or /etc/redhat-release; else NULL. */
struct pt_target *pt_pasted_target(struct pt_arena *arena, const char *text);
