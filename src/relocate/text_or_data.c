#include "text_or_data.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ptpack/util/file.h"
#include "ptpack/util/json.h"

enum {
    /* Data that is longer has control characters, if only in its lengths. */
    HEAD_SIZE = 256 * 1024,
    PHP_LENGTH_DIGITS = 8,
};

struct parser {
    const uint8_t *at;
    const uint8_t *end;
    const uint8_t *path;
    bool has_counted_path; /* the path lay in a string that had a length */
};

static bool take_bytes(struct parser *parser, uint64_t size)
{
    if (size > (uint64_t)(parser->end - parser->at))
        return false;
    parser->at += size;
    return true;
}

static bool take_counted(struct parser *parser, uint64_t size)
{
    const uint8_t *start = parser->at;
    if (!take_bytes(parser, size))
        return false;
    parser->has_counted_path |= start <= parser->path && parser->path < parser->at;
    return true;
}

/* Text in GBK or Latin-1 often starts like a string of MessagePack or CBOR, but is not UTF-8. */
static bool take_utf8(struct parser *parser, uint64_t size)
{
    const char *start = (const char *)parser->at;
    pt_auto(json) json_t *string = take_counted(parser, size) ? json_stringn(start, size) : NULL;
    return string != NULL;
}

static bool take_big_endian(struct parser *parser, size_t size, uint64_t *number)
{
    const uint8_t *at = parser->at;
    if (!take_bytes(parser, size))
        return false;
    for (*number = 0; at < parser->at; at++)
        *number = *number << 8 | *at;
    return true;
}

static bool take_varint(struct parser *parser, uint64_t *number)
{
    *number = 0;
    for (int shift = 0; shift < 64 && parser->at < parser->end; shift += 7) {
        *number |= (uint64_t)(*parser->at & 0x7f) << shift;
        if (*parser->at++ < 0x80)
            return true;
    }
    return false;
}

/* Writers put the fields in order, which text that parses by chance does not. */
static bool is_protobuf(struct parser parser)
{
    enum {
        VARINT = 0,
        FIXED64 = 1,
        COUNTED = 2,
        FIXED32 = 5
    };
    /* Of the tags, only those of the first three fields are no printable characters. */
    if (*parser.at >= ' ' && parser.end[-1] == '\n')
        return false;
    for (uint64_t last_field = 1; parser.at < parser.end;) {
        uint64_t tag, number;
        if (!take_varint(&parser, &tag) || tag >> 3 < last_field)
            return false;
        last_field = tag >> 3;
        uint64_t type = tag & 7;
        bool is_field = false;
        if (type == VARINT || type == COUNTED)
            is_field =
                take_varint(&parser, &number) && (type == VARINT || take_counted(&parser, number));
        else if (type == FIXED64 || type == FIXED32)
            is_field = take_bytes(&parser, type == FIXED64 ? 8 : 4);
        if (!is_field)
            return false;
    }
    return parser.has_counted_path;
}

/* These take one item, and add the items that it holds to *missing. */
typedef bool item_fn(struct parser *parser, uint64_t *missing);

static bool take_msgpack_item(struct parser *parser, uint64_t *missing)
{
    uint8_t type = *parser->at++;
    uint64_t size;
    if (type >= 0x80 && type <= 0x9f) { /* a short map or array */
        *missing += (uint64_t)(type & 0xf) * (type < 0x90 ? 2 : 1);
        return true;
    }
    if (type >= 0xa0 && type <= 0xbf)
        return take_utf8(parser, type & 0x1f);
    if (type == 0xc4 || type == 0xc5) /* bytes */
        return take_big_endian(parser, type == 0xc4 ? 1 : 2, &size) && take_counted(parser, size);
    if (type == 0xd9 || type == 0xda)
        return take_big_endian(parser, type == 0xd9 ? 1 : 2, &size) && take_utf8(parser, size);
    if (type >= 0xca && type <= 0xd3) /* a number */
        return take_bytes(parser, 1U << (type & 3));
    return type < 0x80 || type >= 0xe0 || type == 0xc0 || type == 0xc2 || type == 0xc3;
}

static bool take_cbor_item(struct parser *parser, uint64_t *missing)
{
    enum {
        BYTES = 2,
        STRING = 3,
        ARRAY = 4,
        MAP = 5,
        TAG = 6,
        ONE_BYTE_FOLLOWS = 24
    };
    unsigned type = *parser->at >> 5;
    uint64_t number = *parser->at++ & 0x1f;
    if (number > ONE_BYTE_FOLLOWS + 3 ||
        (number >= ONE_BYTE_FOLLOWS &&
         !take_big_endian(parser, 1U << (number - ONE_BYTE_FOLLOWS), &number)))
        return false;
    if (type == BYTES || type == STRING)
        return type == BYTES ? take_counted(parser, number) : take_utf8(parser, number);
    if (type == ARRAY || type == MAP)
        *missing += PT_MIN(number, HEAD_SIZE) * (type == MAP ? 2 : 1);
    *missing += type == TAG;
    return true;
}

/* One value, or several in a row. Letters are values too, so none at the top may start with one. */
static bool is_nested_data(struct parser parser, item_fn *take_item)
{
    while (parser.at < parser.end) {
        if (*parser.at < 0x80)
            return false;
        for (uint64_t missing = 1; missing; missing--)
            if (parser.at == parser.end || !take_item(&parser, &missing))
                return false;
    }
    return parser.has_counted_path;
}

/* PHP's s:9:"/the/path"; and, in a file that starts as bencode does, 9:/the/path */
static bool follows_decimal_length(const char *head, size_t size, size_t path_offset)
{
    const char *at = head + path_offset;
    bool is_quoted = at > head && at[-1] == '"';
    const char *colon = at - is_quoted;
    if (colon == head || *--colon != ':')
        return false;
    const char *digits = colon;
    while (digits > head && colon - digits < PHP_LENGTH_DIGITS && isdigit((uint8_t)digits[-1]))
        digits--;
    size_t length = strtoul(digits, NULL, 10);
    if (digits == colon || length >= size - path_offset)
        return false;
    if (is_quoted)
        return pt_starts_with(at + length, "\";");
    return strchr("dl", *head) && isdigit((uint8_t)head[1]) && head[size - 1] == 'e';
}

/* Archives, PDF and R's ASCII serialization look like text, and hold lengths or offsets. */
static bool has_data_magic(const char *head)
{
    static const char *const magics[] = { "!<arch>\n", "!<thin>\n", "%PDF-", "A\n2\n",
                                          "A\n3\n",    "RDA2\n",    "RDA3\n" };
    for (size_t i = 0; i < PT_COUNT(magics); i++)
        if (pt_starts_with(head, magics[i]))
            return true;
    return false;
}

static bool is_known_data(const char *head, size_t size, bool is_whole, uint64_t path_offset)
{
    if (has_data_magic(head))
        return true;
    if (path_offset >= size)
        return false;
    const uint8_t *start = (const uint8_t *)head;
    const struct parser parser = { start, start + size, .path = start + path_offset };
    return follows_decimal_length(head, size, path_offset) ||
           (is_whole && (is_protobuf(parser) || is_nested_data(parser, take_msgpack_item) ||
                         is_nested_data(parser, take_cbor_item)));
}

/* Text has those from the bell to shift-in, the end mark of DOS, and escape. */
static bool has_data_controls(const char *bytes)
{
    return strpbrk(bytes, "\x01\x02\x03\x04\x05\x06\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19"
                          "\x1c\x1d\x1e\x1f") != NULL;
}

bool pt_is_text(int fd, uint64_t size, uint64_t path_offset, bool *is_text, struct pt_error *err)
{
    pt_auto(heap) char *chunk = pt_malloc(PT_MIN(size, HEAD_SIZE) + 1);
    *is_text = true;
    for (uint64_t done = 0; done < size && *is_text;) {
        size_t chunk_size = PT_MIN(size - done, HEAD_SIZE);
        if (!pt_read_at(fd, chunk, chunk_size, done, err))
            return false;
        chunk[chunk_size] = '\0';
        if (!done && pt_starts_with(chunk, "#!"))
            break;
        *is_text = !has_data_controls(chunk) &&
                   (done || !is_known_data(chunk, chunk_size, chunk_size == size, path_offset));
        done += chunk_size;
    }
    return true;
}
