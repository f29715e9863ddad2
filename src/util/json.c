#include "ptpack/util/json.h"

#include <stdio.h>
#include <string.h>

/* What Jansson allocates for each part of a text, with malloc's overhead. */
enum {
    OBJECT_COST = 224,
    ARRAY_COST = 128,
    STRING_COST = 80, /* or a key's */
    ITEM_COST = 48,   /* a place in a list, and a number to fill it */
    BYTE_COST = 3,    /* a long string is held in a doubling buffer, and then copied */
    PARSED_LIMIT = 1024 * PT_MIB,
};

void pt_json_drop(json_t **value)
{
    json_decref(*value);
    *value = NULL;
}

/* Whether the UTF-8 at `at` starts with a character from U+EF00 to U+EFFF. */
static bool is_escape(const unsigned char *at)
{
    return at[0] == 0xee && at[1] >= 0xbc && at[1] <= 0xbf;
}

static bool holds_escape(const char *text)
{
    for (const char *at = text; (at = strchr(at, 0xee)); at++)
        if (is_escape((const unsigned char *)at))
            return true;
    return false;
}

json_t *pt_json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *plain = holds_escape(text) ? NULL : json_string(text);
    if (plain)
        return plain;
    pt_auto(buffer) struct pt_buffer escaped = { 0 };
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < 0x80)
            pt_buffer_append(&escaped, at, 1);
        else
            pt_buffer_printf(&escaped, "\xee%c%c", 0xbc | *at >> 6, 0x80 | (*at & 0x3f));
    }
    return json_string(escaped.bytes);
}

json_t *pt_json_texts(const pt_strings *texts)
{
    json_t *array = json_array();
    pt_each(text, texts)
        json_array_append_new(array, pt_json_text(*text));
    return array;
}

json_t *pt_json_digest(const struct pt_digest *digest)
{
    return json_string_nocheck(pt_digest_to_hex(digest).text);
}

void pt_json_set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, pt_json_text(text));
}

void pt_json_set_texts(json_t *object, const char *key, const pt_strings *texts)
{
    if (texts->count)
        json_object_set_new(object, key, pt_json_texts(texts));
}

const char *pt_json_as_text(struct pt_arena *arena, const json_t *value)
{
    if (!json_is_string(value))
        return NULL;
    char *text = pt_strdup(arena, json_string_value(value));
    if (!holds_escape(text))
        return text;
    unsigned char *to = (unsigned char *)text;
    for (const unsigned char *from = to; *from; to++) {
        /* Only high bytes are ever escaped, so no slash or NUL can hide in an escape. */
        bool escaped = is_escape(from) && from[1] >= 0xbe;
        *to = escaped ? (unsigned char)(from[1] << 6 | (from[2] & 0x3f)) : *from;
        from += escaped ? 3 : 1;
    }
    *to = '\0';
    return text;
}

const char *pt_json_get_text(struct pt_arena *arena, const json_t *object, const char *key)
{
    return pt_json_as_text(arena, json_object_get(object, key));
}

pt_strings pt_json_get_texts(struct pt_arena *arena, const json_t *object, const char *key)
{
    pt_strings texts = { 0 };
    const json_t *array = json_object_get(object, key), *value;
    size_t i;
    json_array_foreach(array, i, value)
        if (json_is_string(value))
            pt_push(arena, &texts, pt_json_as_text(arena, value));
    return texts;
}

bool pt_json_get_size(const json_t *object, const char *key, uint64_t *size)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_integer(value) || json_integer_value(value) < 0)
        return false;
    *size = (uint64_t)json_integer_value(value);
    return true;
}

bool pt_json_get_digest(const json_t *object, const char *key, struct pt_digest *digest)
{
    return pt_digest_from_hex(json_string_value(json_object_get(object, key)), digest);
}

static uint64_t parsed_size(const char *bytes, size_t size)
{
    uint64_t cost = (uint64_t)size * BYTE_COST;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '{') {
            cost += OBJECT_COST;
        } else if (bytes[i] == '[') {
            cost += ARRAY_COST;
        } else if (bytes[i] == ',') {
            cost += ITEM_COST;
        } else if (bytes[i] == '"') {
            cost += STRING_COST;
            for (i++; i < size && bytes[i] != '"'; i++)
                i += bytes[i] == '\\';
        }
    }
    return cost;
}

bool pt_json_fits(const char *bytes, size_t size, enum pt_status status, struct pt_error *err)
{
    if (size <= PARSED_LIMIT / (OBJECT_COST + BYTE_COST) ||
        parsed_size(bytes, size) <= PARSED_LIMIT)
        return true;
    return pt_fail(err, status,
                   "its JSON has so many values that, parsed, it is over the limit of 1 GiB");
}

json_t *pt_json_parse(const char *bytes, size_t size, enum pt_status status, struct pt_error *err)
{
    if (!pt_json_fits(bytes, size, status, err))
        return NULL;
    json_error_t problem;
    json_t *value = json_loadb(size ? bytes : "", size, 0, &problem);
    if (json_is_object(value))
        return value;
    if (value)
        pt_error_set(err, status, "not a JSON object");
    else
        pt_error_set(err, status, "not valid JSON: line %d: %s", problem.line, problem.text);
    json_decref(value);
    return NULL;
}

static int append_piece(const char *bytes, size_t size, void *buffer)
{
    pt_buffer_append(buffer, bytes, size);
    return 0;
}

void pt_json_append_line(struct pt_buffer *buffer, const json_t *value)
{
    json_dump_callback(value, append_piece, buffer, JSON_COMPACT);
    pt_buffer_append(buffer, "\n", 1);
}

void pt_json_print(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
}
