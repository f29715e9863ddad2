#include "spelling.h"

#include <ctype.h>
#include <string.h>

enum {
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATES_END = 0xe000,
    FIRST_PAIRED = 0x10000,
    LAST_CODE_POINT = 0x10ffff,
    MOST_BACKSLASHES = 4,
};

/* JSON's short escapes. */
static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";

static struct pt_character from_byte(uint32_t byte)
{
    return (struct pt_character){ { (char)byte }, 1 };
}

static struct pt_character from_code_point(uint32_t code)
{
    /* Python keeps a name's bytes that are not UTF-8 as lone surrogates. */
    if (code < 0x80 || (code >= LOW_SURROGATE + 0x80 && code <= LOW_SURROGATE + 0xff))
        return from_byte(code & 0xff);
    if (code > LAST_CODE_POINT)
        return from_byte(0);
    struct pt_character character = { .size =
                                          2 + (size_t)(code >= 0x800) + (code >= FIRST_PAIRED) };
    for (size_t i = character.size - 1; i; i--, code >>= 6)
        character.bytes[i] = (char)(0x80 | (code & 0x3f));
    character.bytes[0] = (char)(0xff00U >> character.size | code);
    return character;
}

static bool are_paired(uint32_t high, uint32_t low)
{
    return high >= HIGH_SURROGATE && high < LOW_SURROGATE && low >= LOW_SURROGATE &&
           low < SURROGATES_END;
}

static uint32_t join_pair(uint32_t high, uint32_t low)
{
    return FIRST_PAIRED + ((high - HIGH_SURROGATE) << 10) + (low - LOW_SURROGATE);
}

/* These take something at *at and move past it, or return false and stay. */
static bool take_text(const char **at, const char *end, const char *text)
{
    size_t size = strlen(text);
    if ((size_t)(end - *at) < size || memcmp(*at, text, size) != 0)
        return false;
    *at += size;
    return true;
}

static bool take_number(const char **at, const char *end, const char *mark, uint32_t base,
                        size_t digit_count, uint32_t *number)
{
    static const char digits[] = "0123456789abcdef";
    const char *next = *at;
    if (!take_text(&next, end, mark) || (size_t)(end - next) < digit_count)
        return false;
    *number = 0;
    for (size_t i = 0; i < digit_count; i++) {
        const char *digit = memchr(digits, tolower((unsigned char)next[i]), base);
        if (!digit)
            return false;
        *number = *number * base + (uint32_t)(digit - digits);
    }
    *at = next + digit_count;
    return true;
}

/* What follows a backslash in JSON. A second surrogate starts with `mark`. */
static bool take_json_escape(const char **at, const char *end, const char *mark,
                             struct pt_character *character)
{
    uint32_t code, low;
    if (take_number(at, end, "u", 16, 4, &code)) {
        const char *next = *at;
        if (take_number(&next, end, mark, 16, 4, &low) && are_paired(code, low)) {
            code = join_pair(code, low);
            *at = next;
        }
        *character = from_code_point(code);
        return true;
    }
    const char *letter = *at < end && **at ? strchr(letters, **at) : NULL;
    if (!letter)
        return false;
    *character = from_byte((uint8_t)meanings[letter - letters]);
    (*at)++;
    return true;
}

/* A string within a string has its backslashes doubled. */
static bool take_backslashed(const char **at, const char *end, struct pt_character *character)
{
    const char *next = *at;
    while (next < end && *next == '\\' && next - *at < MOST_BACKSLASHES)
        next++;
    if (next == *at || next == end)
        return false;
    uint32_t number;
    if (take_number(&next, end, "x", 16, 2, &number) || take_number(&next, end, "", 8, 3, &number))
        *character = from_byte(number);
    else if (take_number(&next, end, "U", 16, 8, &number))
        *character = from_code_point(number);
    else if (!take_json_escape(&next, end, next - *at == 1 ? "\\u" : "\\\\u", character))
        *character = from_byte((uint8_t)*next++);
    *at = next;
    return true;
}

static bool take_entity(const char **at, const char *end, struct pt_character *character)
{
    if (take_text(at, end, "&amp;")) {
        *character = from_byte('&');
        return true;
    }
    for (size_t digits = 2; **at == '&' && digits <= 6; digits++) {
        const char *next = *at;
        uint32_t code;
        if ((take_number(&next, end, "&#x", 16, digits, &code) ||
             take_number(&next, end, "&#", 10, digits, &code)) &&
            take_text(&next, end, ";")) {
            *character = from_code_point(code);
            *at = next;
            return true;
        }
    }
    return false;
}

static bool take_percent(const char **at, const char *end, struct pt_character *character)
{
    uint32_t byte;
    /* A URL within a URL is escaped twice. */
    if (!take_number(at, end, "%25", 16, 2, &byte) && !take_number(at, end, "%", 16, 2, &byte))
        return false;
    *character = from_byte(byte);
    return true;
}

size_t pt_spelling_unit(enum pt_spelling spelling)
{
    if (spelling == PT_SPELLING_UTF32_LE || spelling == PT_SPELLING_UTF32_BE)
        return 4;
    return spelling == PT_SPELLING_UTF16_LE || spelling == PT_SPELLING_UTF16_BE ? 2 : 1;
}

/* 0 if the bytes end before it does. */
static uint32_t read_unit(enum pt_spelling spelling, const char *at, const char *end)
{
    bool is_big_endian = spelling == PT_SPELLING_UTF16_BE || spelling == PT_SPELLING_UTF32_BE;
    size_t size = pt_spelling_unit(spelling);
    uint32_t unit = 0;
    for (size_t i = 0; i < size && size <= (size_t)(end - at); i++)
        unit = unit << 8 | (uint8_t)at[is_big_endian ? i : size - 1 - i];
    return unit;
}

static const char *decode_units(enum pt_spelling spelling, const char *at, const char *end,
                                struct pt_character *character)
{
    size_t size = pt_spelling_unit(spelling);
    uint32_t code = read_unit(spelling, at, end);
    at += PT_MIN(size, (size_t)(end - at));
    if (code >= HIGH_SURROGATE && are_paired(code, read_unit(spelling, at, end))) {
        code = join_pair(code, read_unit(spelling, at, end));
        at += size;
    }
    *character = from_code_point(code);
    return at;
}

const char *pt_spelling_decode(enum pt_spelling spelling, const char *at, const char *end,
                               struct pt_character *character)
{
    const char *next = at + 1;
    switch (spelling) {
    case PT_SPELLING_PLAIN:
        break;
    case PT_SPELLING_JSON:
        if (*at == '\\' && take_json_escape(&next, end, "\\u", character))
            return next;
        break;
    case PT_SPELLING_ESCAPED:
        if ((*at == '%' && take_percent(&at, end, character)) ||
            (*at == '\\' && take_backslashed(&at, end, character)) ||
            (*at == '&' && take_entity(&at, end, character)))
            return at;
        break;
    default:
        return decode_units(spelling, at, end, character);
    }
    *character = from_byte((uint8_t)*at);
    return next;
}

/* Consumes a character of UTF-8, or else one byte, which becomes a lone surrogate. */
static uint32_t take_code_point(const char **at)
{
    const char *start = *at;
    uint32_t first = (uint8_t) * (*at)++;
    if (first < 0x80)
        return first;
    size_t size = 2 + (size_t)(first >= 0xe0) + (first >= 0xf0);
    uint32_t code = first & (0x7fU >> size);
    for (size_t i = 1; i < size && start[i]; i++)
        code = code << 6 | ((uint8_t)start[i] & 0x3f);
    struct pt_character encoded = from_code_point(code);
    if (encoded.size != size || strncmp(encoded.bytes, start, size) != 0 ||
        (code >= HIGH_SURROGATE && code < SURROGATES_END))
        return LOW_SURROGATE + first;
    *at = start + size;
    return code;
}

void pt_append_json_escaped(struct pt_buffer *buffer, const char *text, bool escapes_slashes)
{
    pt_buffer_append(buffer, "", 0);
    while (*text) {
        uint32_t code = take_code_point(&text);
        const char *meaning = code < 0x80 ? strchr(meanings, (int)code) : NULL;
        if (meaning && (code != '/' || escapes_slashes))
            pt_buffer_append(buffer, (char[]){ '\\', letters[meaning - meanings] }, 2);
        else if (code >= FIRST_PAIRED)
            pt_buffer_printf(buffer, "\\u%04x\\u%04x",
                             HIGH_SURROGATE + ((code - FIRST_PAIRED) >> 10),
                             LOW_SURROGATE + (code & 0x3ff));
        else if (code < ' ' || code > '~')
            pt_buffer_printf(buffer, "\\u%04x", code);
        else
            pt_buffer_append(buffer, text - 1, 1);
    }
}
