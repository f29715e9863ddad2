#include "ptpack/relocate/render.h"

#include <string.h>

#include "ptpack/relocate/shebang.h"
#include "ptpack/util/file.h"
#include "spelling.h"

const struct pt_placement pt_as_packed = { 0 };

static bool takes_maps(const struct pt_record *record)
{
    return record->kind == PT_RECORD_SEARCH_PATH || record->kind == PT_RECORD_OUTSIDE;
}

static const char *map_part(struct pt_arena *arena, const struct pt_record *record, size_t index,
                            const struct pt_placement *placement, pt_strings *mappable)
{
    pt_strings fields = { 0 };
    if (record->kind == PT_RECORD_SEARCH_PATH)
        fields = pt_split(arena, record->parts.items[index], ':');
    else
        pt_push(arena, &fields, record->parts.items[index]);
    /* A field that touches the prefix lies in the tree. */
    size_t end = index + 1 < record->parts.count ? fields.count - 1 : fields.count;
    for (size_t i = index ? 1 : 0; i < end; i++) {
        if (*fields.items[i] != '/')
            continue;
        if (mappable)
            pt_push(arena, mappable, fields.items[i]);
        fields.items[i] = pt_placement_map_path(arena, placement, fields.items[i]);
    }
    return pt_join(arena, &fields, ":");
}

pt_strings pt_mapped_parts(struct pt_arena *arena, const struct pt_record *record,
                           const struct pt_placement *placement, pt_strings *mappable)
{
    if (!takes_maps(record))
        return record->parts;
    pt_strings parts = { 0 };
    for (size_t i = 0; i < record->parts.count; i++)
        pt_push(arena, &parts, map_part(arena, record, i, placement, mappable));
    return parts;
}

static void append_text(struct pt_buffer *buffer, const char *text)
{
    pt_buffer_append(buffer, text, strlen(text));
}

static void append_joined(const struct pt_record *record, const struct pt_placement *placement,
                          struct pt_buffer *string)
{
    pt_auto(arena) struct pt_arena *arena = takes_maps(record) ? pt_arena_new() : NULL;
    pt_strings parts = pt_mapped_parts(arena, record, placement, NULL);
    /* A relative symlink becomes absolute only when it is mapped. */
    if (record->kind == PT_RECORD_OUTSIDE && parts.count == 1 &&
        pt_equal(parts.items[0], record->parts.items[0])) {
        append_text(string, record->packed);
        return;
    }
    for (size_t i = 0; i < parts.count; i++) {
        append_text(string, i ? placement->prefix : "");
        append_text(string, parts.items[i]);
    }
}

static void append_escaped(const struct pt_record *record, const struct pt_placement *placement,
                           struct pt_buffer *string)
{
    pt_auto(buffer) struct pt_buffer plain = { 0 };
    append_joined(record, placement, &plain);
    pt_append_json_escaped(string, plain.bytes, *record->packed == '\\');
}

void pt_render_string(const struct pt_record *record, const struct pt_placement *placement,
                      struct pt_buffer *string)
{
    string->size = 0;
    if (!placement->prefix)
        append_text(string, record->packed);
    else if (record->kind == PT_RECORD_SHEBANG)
        pt_shebang_render(record, placement->prefix, string);
    else if (record->kind == PT_RECORD_JSON)
        append_escaped(record, placement, string);
    else
        append_joined(record, placement, string);
}

void pt_render_bytes(const struct pt_record *record, const struct pt_placement *placement,
                     struct pt_buffer *bytes)
{
    pt_render_string(record, placement, bytes);
    if (!pt_record_is_padded(record))
        return;
    size_t padding = record->max_length - PT_MIN(bytes->size, record->max_length) + 1;
    memset(pt_buffer_reserve(bytes, padding), 0, padding + 1);
    bytes->size += padding;
}

bool pt_record_is_at(const struct pt_record *record, const struct pt_placement *placement, int fd,
                     uint64_t offset)
{
    pt_auto(buffer) struct pt_buffer expected = { 0 };
    pt_render_bytes(record, placement, &expected);
    pt_auto(heap) char *found = pt_malloc(expected.size);
    struct pt_error ignored;
    return expected.size && pt_read_at(fd, found, expected.size, offset, &ignored) &&
           memcmp(found, expected.bytes, expected.size) == 0;
}
