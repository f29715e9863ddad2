#include "conda_rows.h"

#include <string.h>

#define JSON_SPACE " \t\r\n"

/* The closing quote of the string that opens at `quote`, or the text's end. */
static const char *string_end(const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at;
}

static struct pt_row_value *value_for_key(struct pt_conda_row *row, const char *quote)
{
    if (pt_starts_with(quote, "\"_path\""))
        return &row->path;
    if (pt_starts_with(quote, "\"path_type\""))
        return &row->path_type;
    if (pt_starts_with(quote, "\"sha256\""))
        return &row->sha256;
    if (pt_starts_with(quote, "\"sha256_in_prefix\""))
        return &row->sha256_in_prefix;
    if (pt_starts_with(quote, "\"size_in_bytes\""))
        return &row->size_in_bytes;
    return NULL;
}

/* A string or a whole number; anything else counts as absent. */
static struct pt_row_value value_at(const char *text, const char *at)
{
    if (*at == '"')
        return (struct pt_row_value){ (size_t)(at + 1 - text), (size_t)(string_end(at) - at - 1) };
    return (struct pt_row_value){ (size_t)(at - text), strspn(at, "0123456789") };
}

/* Takes the string at `quote`, and the value after it if it is a key. Returns what follows it. */
static const char *read_string(const char *text, const char *quote, struct pt_conda_row *row)
{
    const char *end = string_end(quote);
    if (!*end)
        return end;
    const char *next = end + 1 + strspn(end + 1, JSON_SPACE);
    struct pt_row_value *value = *next == ':' ? value_for_key(row, quote) : NULL;
    if (value)
        *value = value_at(text, next + 1 + strspn(next + 1, JSON_SPACE));
    return next;
}

pt_conda_rows pt_conda_rows_find(struct pt_arena *arena, const char *text)
{
    pt_conda_rows rows = { 0 };
    struct pt_conda_row row = { 0 };
    for (const char *at = text; (at = strpbrk(at, "\"{}"));) {
        if (*at == '"') {
            at = read_string(text, at, &row);
            continue;
        }
        if (*at == '}' && row.path.size)
            pt_push(arena, &rows, row);
        row = (struct pt_conda_row){ 0 };
        at++;
    }
    return rows;
}
