/* A run of Clang's offload bundles, one for each source file, plain or compressed. */
#include <string.h>

#include "fatbin_parsers.h"

static const char bundle_magic[] = "__CLANG_OFFLOAD_BUNDLE__";
static const char compressed_magic[] = "CCOB";

enum {
    BUNDLE_HEADER_SIZE = 32,
    ENTRY_HEADER_SIZE = 24,
    LONGEST_ID = 255,
};

/* "gfx90a:xnack-" for "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"; NULL for the host's entry. */
static const char *image_of(const char *id)
{
    if (pt_starts_with(id, "host-"))
        return NULL;
    const char *processor = strstr(id, "-gfx");
    if (processor)
        return processor + 1;
    return strstr(id, "spirv") ? "amdgcnspirv" : "other";
}

/*
 * Reads the table at the start of a bundle of at most `max_size` bytes. Gives the size of the whole
 * bundle, or 0.
 */
static uint64_t read_table(struct pt_arena *arena, const struct pt_span *table, uint64_t max_size,
                           struct pt_gpu_code *code)
{
    uint8_t header[BUNDLE_HEADER_SIZE];
    if (!pt_span_read(table, 0, header, sizeof header) ||
        memcmp(header, bundle_magic, strlen(bundle_magic)) != 0)
        return 0;
    uint64_t count = pt_little_endian(header + strlen(bundle_magic), 8);
    uint64_t at = sizeof header, end = 0;
    if (count > PT_FATBIN_MOST_IMAGES)
        return 0;
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    pt_strings images = { 0 };
    for (uint64_t i = 0; i < count; i++) {
        char id[LONGEST_ID + 1] = "";
        if (!pt_span_read(table, at, header, ENTRY_HEADER_SIZE))
            return 0;
        uint64_t offset = pt_little_endian(header, 8), size = pt_little_endian(header + 8, 8);
        uint64_t id_size = pt_little_endian(header + 16, 8);
        if (offset > max_size || size > max_size - offset || id_size > LONGEST_ID ||
            !pt_span_read(table, at + ENTRY_HEADER_SIZE, id, id_size))
            return 0;
        at += ENTRY_HEADER_SIZE + id_size;
        end = PT_MAX(end, offset + size);
        if (image_of(id))
            pt_strings_add(scratch, &images, pt_strdup(scratch, image_of(id)));
    }
    if (images.count)
        pt_gpu_code_add(arena, code, &images);
    return PT_MAX(end, at);
}

/* Version 1 does not say where it ends, and so is not read. */
static uint64_t read_compressed(struct pt_arena *arena, const struct pt_span *rest,
                                struct pt_gpu_code *code)
{
    uint8_t header[24], table[16384];
    if (!pt_span_read(rest, 0, header, sizeof header))
        return 0;
    uint64_t version = pt_little_endian(header + 4, 2), method = pt_little_endian(header + 6, 2);
    size_t width = version == 2 ? 4 : 8, header_size = 16 + 2 * width;
    uint64_t size = pt_little_endian(header + 8, width);
    struct pt_span compressed;
    if (version < 2 || version > 3 || method > 1 || size < header_size ||
        !pt_span_part(rest, header_size, size - header_size, &compressed))
        return 0;
    const struct pt_span head = {
        .bytes = table,
        .size = pt_span_head(&compressed, method ? PT_COMPRESSION_ZSTD : PT_COMPRESSION_ZLIB, table,
                             sizeof table),
    };
    return read_table(arena, &head, pt_little_endian(header + 8 + width, width), code) ? size : 0;
}

void pt_fatbin_parse_hip(struct pt_arena *arena, const struct pt_span *section,
                         struct pt_gpu_code *code)
{
    for (uint64_t at = 0; (at = pt_span_skip_zeros(section, at)) < section->size;) {
        struct pt_span rest;
        char magic[sizeof compressed_magic] = "";
        uint64_t size = 0;
        if (pt_span_part(section, at, section->size - at, &rest) &&
            pt_span_read(&rest, 0, magic, strlen(compressed_magic)))
            size = pt_equal(magic, compressed_magic) ? read_compressed(arena, &rest, code)
                                                     : read_table(arena, &rest, rest.size, code);
        if (!size || code->units.count > PT_FATBIN_MOST_UNITS) {
            code->unread = "its offload bundle is cut short, malformed or packed in an unknown way";
            return;
        }
        at += size;
    }
    if (!code->units.count)
        code->unread = "its offload bundle lists no GPU";
}

/* A MessagePack map, in which the key is followed by an array of strings. */
pt_strings pt_fatbin_parse_kpack_reference(struct pt_arena *arena, const struct pt_span *section)
{
    static const char key[] = "kpack_search_paths";
    enum {
        FIXARRAY = 0x90,
        FIXSTR = 0xa0,
        STR8 = 0xd9,
        ARRAY16 = 0xdc
    };
    uint8_t bytes[16384];
    const uint8_t *end = bytes + pt_span_head(section, PT_COMPRESSION_NONE, bytes, sizeof bytes);
    const uint8_t *at = memmem(bytes, (size_t)(end - bytes), key, strlen(key));
    pt_strings paths = { 0 };
    if (!at || (size_t)(end - at) < strlen(key) + 3)
        return paths;
    at += strlen(key);
    size_t count = 0;
    if (*at == ARRAY16) {
        count = (size_t)at[1] << 8 | at[2];
        at += 3;
    } else if ((*at & 0xf0) == FIXARRAY) {
        count = *at++ & 0x0f;
    }
    while (paths.count < count && end - at >= 2 && (*at == STR8 || (*at & 0xe0) == FIXSTR)) {
        size_t size = *at == STR8 ? at[1] : *at & 0x1f;
        at += *at == STR8 ? 2 : 1;
        if (size > (size_t)(end - at))
            break;
        pt_push(arena, &paths, pt_memdup(arena, at, size));
        at += size;
    }
    return paths;
}
