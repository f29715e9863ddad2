/* How the shell takes each byte of a script, for those who put an expansion in it. */
#pragma once

#include "ptpack/util/memory.h"

enum __attribute__((packed)) pt_quoting {
    PT_UNQUOTED,
    PT_DOUBLE_QUOTED,
    PT_HERE_DOCUMENT, /* one in which variables expand */
    PT_SINGLE_QUOTED,
    PT_VERBATIM,   /* after a backslash, in $'...', or in a here-document with a quoted word */
    PT_QUOTE_MARK, /* the marks themselves, and a backslash that escapes */
    PT_COMMENT,
};

/* One for each byte of the script, and for its NUL. */
const enum pt_quoting *pt_shell_quoting(struct pt_arena *arena, const char *script);
