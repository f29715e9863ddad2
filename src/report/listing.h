/* The lines of a report. */
#pragma once

#include "ptpack/report/report.h"

enum pt_style {
    PT_STYLE_PLAIN,
    PT_STYLE_BOLD,
    PT_STYLE_RED,
    PT_STYLE_YELLOW,
    PT_STYLE_GREEN,
};

struct pt_page {
    struct pt_arena *arena;
    FILE *stream;
    bool has_colour;
};

/* One line, escaped for the terminal. */
void pt_page_line(const struct pt_page *page, int indent, enum pt_style style, const char *text);
/* "a, b, c and 4 more" */
const char *pt_first_few(struct pt_arena *arena, const pt_strings *texts, size_t most);

struct pt_listing {
    enum pt_style style; /* of the packages' names */
    size_t room;         /* up to this many findings are all shown; of more, a sample */
    size_t sampled;      /* of each package, unless it breaks more rules than that */
    bool shows_advice;   /* the rules' own, where no remedies follow */
};

/* Grouped by package, those that the env cannot do without first. */
void pt_list_findings(const struct pt_page *page, const pt_finding_list *findings,
                      const struct pt_listing *listing);
