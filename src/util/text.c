#include "ptpack/util/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMES_SHOWN = 5,
};

bool pt_strings_contain(const pt_strings *strings, const char *text)
{
    pt_each(item, strings)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

void pt_strings_add(struct pt_arena *arena, pt_strings *strings, const char *text)
{
    if (!pt_strings_contain(strings, text))
        pt_push(arena, strings, text);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void pt_strings_sort(pt_strings *strings)
{
    pt_sort(strings, compare_strings);
}

pt_strings pt_split(struct pt_arena *arena, const char *text, char separator)
{
    pt_strings fields = { 0 };
    for (;;) {
        const char *end = strchrnul(text, separator);
        pt_push(arena, &fields, pt_memdup(arena, text, (size_t)(end - text)));
        if (!*end)
            return fields;
        text = end + 1;
    }
}

char *pt_join(struct pt_arena *arena, const pt_strings *strings, const char *separator)
{
    pt_auto(buffer) struct pt_buffer joined = { 0 };
    for (size_t i = 0; i < strings->count; i++)
        pt_buffer_printf(&joined, "%s%s", i ? separator : "", strings->items[i]);
    return pt_memdup(arena, joined.bytes, joined.size);
}

const char *pt_name_some(struct pt_arena *arena, const pt_strings *names)
{
    pt_strings shown = *names;
    shown.count = PT_MIN(names->count, NAMES_SHOWN);
    const char *list = pt_join(arena, &shown, ", ");
    if (shown.count == names->count)
        return list;
    return pt_format(arena, "%s and %zu more", list, names->count - shown.count);
}

__attribute__((format(printf, 2, 0))) static void append_formatted(struct pt_buffer *buffer,
                                                                   const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char *end = pt_buffer_reserve(buffer, 200);
    size_t available = buffer->capacity - buffer->size;
    size_t size = (size_t)vsnprintf(end, available, format, args);
    if (size >= available)
        vsnprintf(pt_buffer_reserve(buffer, size), size + 1, format, again);
    va_end(again);
    buffer->size += size;
}

char *pt_format(struct pt_arena *arena, const char *format, ...)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    va_list args;
    va_start(args, format);
    append_formatted(&text, format, args);
    va_end(args);
    return pt_memdup(arena, text.bytes, text.size);
}

bool pt_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool pt_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool pt_ends_with(const char *text, const char *end)
{
    size_t text_size = strlen(text), end_size = strlen(end);
    return text_size >= end_size && strcmp(text + text_size - end_size, end) == 0;
}

char *pt_trim(struct pt_arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t size = strlen(text);
    while (size && isspace((unsigned char)text[size - 1]))
        size--;
    return pt_memdup(arena, text, size);
}

bool pt_glob_match(const char *glob, const char *text)
{
    return fnmatch(glob, text, 0) == 0;
}

bool pt_any_glob_matches(const char *const *globs, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (pt_glob_match(globs[i], text))
            return true;
    return false;
}

static unsigned long next_number(const char **text)
{
    if (!isdigit((unsigned char)**text))
        return 0;
    char *end;
    unsigned long number = strtoul(*text, &end, 10);
    *text = *end == '.' ? end + 1 : end;
    return number;
}

int pt_version_compare(const char *a, const char *b)
{
    while (isdigit((unsigned char)*a) || isdigit((unsigned char)*b)) {
        unsigned long left = next_number(&a), right = next_number(&b);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

const char *pt_shell_quote(struct pt_arena *arena, const char *text)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                "0123456789_-+=./,:@%";
    if (*text && *text != '=' && text[strspn(text, plain)] == '\0')
        return text;
    pt_strings between_quotes = pt_split(arena, text, '\'');
    return pt_format(arena, "'%s'", pt_join(arena, &between_quotes, "'\\''"));
}

const char *pt_printable(struct pt_arena *arena, const char *text)
{
    json_t *as_json = json_string(text);
    bool is_utf8 = as_json != NULL;
    json_decref(as_json);

    pt_auto(buffer) struct pt_buffer shown = { 0 };
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (is_utf8 && at[0] == 0xc2 && at[1] < 0xa0) /* a C1 control character */
            pt_buffer_printf(&shown, "\\xc2\\x%02x", *++at);
        else if (*at < 0x20 || *at == 0x7f || (*at > 0x7f && !is_utf8))
            pt_buffer_printf(&shown, "\\x%02x", *at);
        else
            pt_buffer_append(&shown, at, 1);
    }
    return pt_memdup(arena, shown.bytes, shown.size);
}

const char *pt_shown_word(struct pt_arena *arena, const char *text)
{
    return pt_printable(arena, pt_shell_quote(arena, text));
}

const char *pt_human_size(struct pt_arena *arena, uint64_t bytes)
{
    if (bytes < 1000)
        return pt_format(arena, "%" PRIu64 " B", bytes);
    const char *unit = "kMGTPE";
    double size = (double)bytes / 1000;
    for (; size >= 999.5; unit++)
        size /= 1000;
    return pt_format(arena, "%.*f %cB", size < 99.95 ? 1 : 0, size, *unit);
}

const char *pt_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

char *pt_buffer_reserve(struct pt_buffer *buffer, size_t extra)
{
    if (buffer->size + extra >= buffer->capacity) {
        buffer->capacity = PT_MAX(buffer->size + extra + 1, buffer->capacity * 2);
        buffer->bytes = pt_realloc(buffer->bytes, buffer->capacity);
    }
    return buffer->bytes + buffer->size;
}

void pt_buffer_append(struct pt_buffer *buffer, const void *bytes, size_t size)
{
    char *end = pt_buffer_reserve(buffer, size);
    if (size)
        memcpy(end, bytes, size);
    end[size] = '\0';
    buffer->size += size;
}

void pt_buffer_printf(struct pt_buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_formatted(buffer, format, args);
    va_end(args);
}

void pt_buffer_drop(struct pt_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct pt_buffer){ 0 };
}
