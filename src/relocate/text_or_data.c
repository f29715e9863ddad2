#include "text_or_data.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ptpack/util/file.h"
#include "ptpack/util/json.h"
#include "ptpack/util/path.h"

enum {
    HEAD_SIZE = 256 * 1024,
    /* Text does not parse as this many strings in a row by chance. */
    CONVINCING_STRINGS = 8,
};

/* Parses the head of a file. */
struct parser {
    const struct pt_file_search *search;
    const uint8_t *start;
    const uint8_t *at;
    const uint8_t *end;
    uint64_t unread; /* the bytes that follow `end` */
    size_t strings;
    bool has_counted_path; /* a hit lay in a string that had a length */
    bool is_cut;           /* all was sound up to `end` */
};

static bool has_hit_in(const struct pt_file_search *search, uint64_t offset, uint64_t size)
{
    size_t low = 0, high = search->hits.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (search->hits.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < search->hits.count && search->hits.items[low].offset - offset < size;
}

static bool take_bytes(struct parser *parser, uint64_t size)
{
    uint64_t left = (uint64_t)(parser->end - parser->at);
    if (size <= left) {
        parser->at += size;
        return true;
    }
    parser->is_cut = size - left == parser->unread ||
                     (size - left < parser->unread && parser->strings >= CONVINCING_STRINGS);
    return false;
}

static bool take_counted(struct parser *parser, uint64_t size)
{
    uint64_t offset = (uint64_t)(parser->at - parser->start);
    if (!take_bytes(parser, size))
        return false;
    parser->strings++;
    parser->has_counted_path |= has_hit_in(parser->search, offset, size);
    return true;
}

/* Whether to parse on. In a file that goes on, taking the next byte finds the cut. */
static bool has_more(const struct parser *parser)
{
    return parser->at < parser->end || parser->unread;
}

static bool take_byte(struct parser *parser, uint8_t *byte)
{
    if (!take_bytes(parser, 1))
        return false;
    *byte = parser->at[-1];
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
    uint8_t byte;
    for (int shift = 0; shift < 64 && take_byte(parser, &byte); shift += 7) {
        *number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* Writers put the fields in order, which text that parses by chance does not. */
static bool take_fields(struct parser *parser, uint64_t size)
{
    enum {
        VARINT = 0,
        FIXED64 = 1,
        COUNTED = 2,
        FIXED32 = 5
    };
    uint64_t end = (uint64_t)(parser->at - parser->start) + size;
    for (uint64_t last_field = 1; (uint64_t)(parser->at - parser->start) < end;) {
        uint64_t tag, number;
        if (!take_varint(parser, &tag) || tag >> 3 < last_field)
            return false;
        last_field = tag >> 3;
        uint64_t type = tag & 7;
        bool is_field = false;
        if (type == VARINT || type == COUNTED)
            is_field =
                take_varint(parser, &number) && (type == VARINT || take_counted(parser, number));
        else if (type == FIXED64 || type == FIXED32)
            is_field = take_bytes(parser, type == FIXED64 ? 8 : 4);
        if (!is_field)
            return false;
    }
    return (uint64_t)(parser->at - parser->start) == end;
}

static bool is_protobuf(struct parser parser)
{
    return take_fields(&parser, parser.search->size) ? parser.has_counted_path : parser.is_cut;
}

/* Messages in a row, each after its length. */
static bool is_protobuf_stream(struct parser parser)
{
    while (has_more(&parser)) {
        uint64_t size;
        if (!take_varint(&parser, &size) || size > parser.search->size ||
            !take_fields(&parser, size))
            return parser.is_cut;
    }
    return parser.has_counted_path;
}

/* These take one item, and add the items that it holds to *missing. */
typedef bool item_fn(struct parser *parser, uint64_t *missing);

static bool take_msgpack_item(struct parser *parser, uint64_t *missing)
{
    uint8_t type;
    uint64_t size;
    if (!take_byte(parser, &type))
        return false;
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
    uint8_t first;
    if (!take_byte(parser, &first))
        return false;
    unsigned type = first >> 5;
    uint64_t number = first & 0x1f;
    if (number > ONE_BYTE_FOLLOWS + 3 ||
        (number >= ONE_BYTE_FOLLOWS &&
         !take_big_endian(parser, 1U << (number - ONE_BYTE_FOLLOWS), &number)))
        return false;
    if (type == BYTES || type == STRING)
        return type == BYTES ? take_counted(parser, number) : take_utf8(parser, number);
    /* Each item takes a byte at least. */
    if ((type == ARRAY || type == MAP) && number > parser->search->size)
        return false;
    if (type == ARRAY || type == MAP)
        *missing += PT_MIN(number, HEAD_SIZE) * (type == MAP ? 2 : 1);
    *missing += type == TAG;
    return true;
}

/* One value, or several in a row. Letters are values too, so none at the top may start with one. */
static bool is_nested_data(struct parser parser, item_fn *take_item)
{
    while (has_more(&parser)) {
        if (parser.at < parser.end && *parser.at < 0x80)
            return false;
        for (uint64_t missing = 1; missing; missing--)
            if (!take_item(&parser, &missing))
                return parser.is_cut;
    }
    return parser.has_counted_path;
}

/* As in d4:path9:/the/pathe */
static bool is_bencode(const char *head, size_t size)
{
    size_t openers = strspn(head, "dl"), digits = strspn(head + openers, "0123456789");
    return openers && digits && head[openers + digits] == ':' &&
           (size == HEAD_SIZE || head[size - 1] == 'e');
}

/* Looks for a hit in PHP's s:9:"/the/path"; whose quotes are escaped in JSON and SQL. */
static bool find_php_string(const struct pt_file_search *search, const char *chunk,
                            uint64_t chunk_offset, bool *found, struct pt_error *err)
{
    for (const char *at = chunk; !*found && (at = strstr(at, "s:")); at++) {
        if (!isdigit((uint8_t)at[2]))
            continue;
        char *text;
        uint64_t length = strtoull(at + 2, &text, 10);
        size_t quote_size = pt_starts_with(text, ":\\\"") ? 2 : 1;
        if (*text != ':' || text[quote_size] != '"' || length > search->size)
            continue;
        uint64_t start = chunk_offset + (uint64_t)(text - chunk) + 1 + quote_size;
        uint64_t last = start + length + quote_size - 1;
        char end[2];
        if (last + sizeof end > search->size || !has_hit_in(search, start, length))
            continue;
        if (!pt_read_at(search->fd, end, sizeof end, last, err))
            return false;
        *found = memcmp(end, "\";", sizeof end) == 0;
    }
    return true;
}

/* How a format writes a string: `before`, its length, `between`, the string, and `after`. */
struct counted_form {
    const char *before, *between, *after;
};

static bool follows_its_length(const char *chunk, const char *path, size_t left,
                               const struct counted_form *form)
{
    size_t between = strlen(form->between), before = strlen(form->before);
    if ((size_t)(path - chunk) <= between || !pt_starts_with(path - between, form->between))
        return false;
    const char *digits = path - between;
    while (digits > chunk && isdigit((uint8_t)digits[-1]))
        digits--;
    if (!isdigit((uint8_t)*digits) || (size_t)(digits - chunk) < before ||
        !pt_starts_with(digits - before, form->before))
        return false;
    size_t length = strtoul(digits, NULL, 10);
    return length && length < left && pt_starts_with(path + length, form->after) &&
           !memchr(path, '\n', length);
}

static bool has_path_with_length(const struct pt_file_search *search, const char *chunk,
                                 uint64_t chunk_offset, size_t size)
{
    static const struct counted_form redis = { "$", "\r\n", "\r\n" };
    static const struct counted_form subversion = { "V ", "\n", "\n" };
    static const struct counted_form netstring = { "", ":", "," };
    pt_each(hit, &search->hits) {
        uint64_t at = hit->offset - chunk_offset;
        if (hit->offset < chunk_offset || at >= size)
            continue;
        if (follows_its_length(chunk, chunk + at, size - at, &redis) ||
            follows_its_length(chunk, chunk + at, size - at, &subversion))
            return true;
        /* Among numbered rows, some number is bound to equal its path's length by chance. */
        if (hit == search->hits.items &&
            follows_its_length(chunk, chunk + at, size - at, &netstring))
            return true;
    }
    return false;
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

static bool is_known_data(const struct pt_file_search *search, const char *head, size_t size)
{
    /* UTF-8's byte order mark would start a huge map in CBOR. */
    if (pt_starts_with(head, "\xef\xbb\xbf"))
        return false;
    const uint8_t *start = (const uint8_t *)head;
    const struct parser parser = { search, start, start, start + size,
                                   .unread = search->size - size };
    return has_data_magic(head) || is_bencode(head, size) || is_protobuf(parser) ||
           is_protobuf_stream(parser) || is_nested_data(parser, take_msgpack_item) ||
           is_nested_data(parser, take_cbor_item);
}

/* Text has those from the bell to shift-in, the end mark of DOS, and escape. */
static bool has_data_controls(const char *bytes)
{
    return strpbrk(bytes, "\x01\x02\x03\x04\x05\x06\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19"
                          "\x1c\x1d\x1e\x1f") != NULL;
}

/* Scripts and settings may hold any byte, as in a prompt. */
static bool has_text_name(const char *path)
{
    static const char *const suffixes[] = {
        ".sh", ".bash", ".zsh", ".csh",  ".fish", ".py",   ".pth", ".pl",   ".pm",
        ".R",  ".r",    ".rb",  ".lua",  ".tcl",  ".jl",   ".js",  ".mk",   ".cmake",
        ".pc", ".la",   ".cfg", ".conf", ".ini",  ".toml", ".yml", ".yaml", ".json",
    };
    for (size_t i = 0; i < PT_COUNT(suffixes); i++)
        if (pt_ends_with(path, suffixes[i]))
            return true;
    return pt_starts_with(path, "bin/activate") || strstr(path, "activate.d/") ||
           pt_equal(pt_path_name(path), "Makefile");
}

bool pt_is_text(const struct pt_file_search *search, const char *path, bool *is_text,
                struct pt_error *err)
{
    pt_auto(heap) char *chunk = pt_malloc(PT_MIN(search->size, HEAD_SIZE) + 1);
    bool is_named_text = has_text_name(path), is_data = false;
    for (uint64_t done = 0; done < search->size && !is_data;) {
        size_t size = PT_MIN(search->size - done, HEAD_SIZE);
        if (!pt_read_at(search->fd, chunk, size, done, err))
            return false;
        chunk[size] = '\0';
        if (!done && pt_starts_with(chunk, "#!"))
            break;
        is_data = !is_named_text &&
                  (has_data_controls(chunk) || has_path_with_length(search, chunk, done, size) ||
                   (!done && is_known_data(search, chunk, size)));
        if (!find_php_string(search, chunk, done, &is_data, err))
            return false;
        done += size;
    }
    *is_text = !is_data;
    return true;
}
