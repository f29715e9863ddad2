/* Strings of bytes: building, comparing, and quoting them for shells and terminals. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "ptpack/util/error.h"
#include "ptpack/util/memory.h"

typedef PT_VEC(const char *) pt_strings;

bool pt_strings_contain(const pt_strings *strings, const char *text);
/* Appends `text`, not a copy of it, unless an equal string is there. */
void pt_strings_add(struct pt_arena *arena, pt_strings *strings, const char *text);
void pt_strings_sort(pt_strings *strings);
/* Empty fields are kept. */
pt_strings pt_split(struct pt_arena *arena, const char *text, char separator);
char *pt_join(struct pt_arena *arena, const pt_strings *strings, const char *separator);
/* "a, b, c and 4 more" */
const char *pt_name_some(struct pt_arena *arena, const pt_strings *names);

char *pt_format(struct pt_arena *arena, const char *format, ...) PT_PRINTF(2)
    __attribute__((returns_nonnull));
/* Either may be NULL, which equals only NULL. */
bool pt_equal(const char *a, const char *b);
bool pt_starts_with(const char *text, const char *start);
bool pt_ends_with(const char *text, const char *end);
/* A copy without white space at either end. */
char *pt_trim(struct pt_arena *arena, const char *text);
/* Shell-style matching, in which `*` crosses `/`. */
bool pt_glob_match(const char *glob, const char *text);
bool pt_any_glob_matches(const char *const *globs, size_t count, const char *text);
/* Orders dotted numbers: 2.9 < 2.17, and 2.17 = 2.17.0. What follows the numbers is ignored. */
int pt_version_compare(const char *a, const char *b);

/* One word for a POSIX shell, quoted only if it must be. */
const char *pt_shell_quote(struct pt_arena *arena, const char *text);
/* For a terminal: control characters and bytes that are not UTF-8 become \xNN. */
const char *pt_printable(struct pt_arena *arena, const char *text);
/* A word of a command that is shown for the user to paste: quoted, and printable. */
const char *pt_shown_word(struct pt_arena *arena, const char *text);
/* "312 B", "1.6 GB" */
const char *pt_human_size(struct pt_arena *arena, uint64_t bytes);
/* "" for one, else "s". */
const char *pt_plural(uint64_t count);

/* Growing bytes on the heap; all zeros is empty. After any append they end in an uncounted NUL. */
struct pt_buffer {
    char *bytes;
    size_t size;
    size_t capacity;
};

/* Makes room for `extra` more bytes and returns where they would go. */
char *pt_buffer_reserve(struct pt_buffer *buffer, size_t extra);
void pt_buffer_append(struct pt_buffer *buffer, const void *bytes, size_t size);
void pt_buffer_printf(struct pt_buffer *buffer, const char *format, ...) PT_PRINTF(2);
void pt_buffer_drop(struct pt_buffer *buffer);
