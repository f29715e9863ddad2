/* Lines of a report, for a terminal. */
#pragma once

#include <stdio.h>

#include "ptpack/util/text.h"

enum pt_style {
    PT_STYLE_PLAIN,
    PT_STYLE_BOLD,
    PT_STYLE_RED,
    PT_STYLE_YELLOW,
    PT_STYLE_GREEN,
};

struct pt_printer {
    struct pt_arena *arena;
    FILE *stream;
    bool has_colour;
};

/* One line, escaped for the terminal. */
void pt_print_line(const struct pt_printer *printer, int indent, enum pt_style style,
                   const char *text);
/* "a, b, c and 4 more" */
const char *pt_first_few(struct pt_arena *arena, const pt_strings *texts, size_t most);
