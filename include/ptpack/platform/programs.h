/* The programs that every distribution has. */
#pragma once

#include <stdbool.h>

/* Those of coreutils, and the tools of POSIX that even a minimal install has. By bare name. */
bool pt_is_standard_program(const char *name);
