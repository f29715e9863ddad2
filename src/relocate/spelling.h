/* The ways in which files write the characters of a path. */
#pragma once

#include "ptpack/relocate/hit.h"

/* The most bytes that a spelling takes for one byte of a path. */
#define PT_LONGEST_ESCAPE 10

/* A character in UTF-8, or a single byte. */
struct pt_character {
    char bytes[4];
    size_t size;
};

/* The bytes that a slash takes without an escape: 1, 2 or 4. */
size_t pt_spelling_unit(enum pt_spelling spelling);
/* Decodes the character at `at`, which lies before `end`, and returns where the next starts. */
const char *pt_spelling_decode(enum pt_spelling spelling, const char *at, const char *end,
                               struct pt_character *character);
/* Appends ASCII alone, as Python's json does. Trees depend on these bytes: they are format. */
void pt_append_json_escaped(struct pt_buffer *buffer, const char *text, bool escapes_slashes);
