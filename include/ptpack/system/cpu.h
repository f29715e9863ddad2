/* The x86-64 level of a CPU: 1 to 4, or 0 if it is not known or of another architecture. */
#pragma once

#include "ptpack/util/memory.h"

unsigned pt_this_cpu_level(struct pt_arena *arena);
/* From the text of /proc/cpuinfo. */
unsigned pt_cpu_level(struct pt_arena *arena, const char *cpuinfo);
