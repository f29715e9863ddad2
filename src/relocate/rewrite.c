#include "ptpack/relocate/rewrite.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "ptpack/format/series.h"
#include "ptpack/relocate/render.h"
#include "ptpack/util/file.h"

enum {
    CHUNK_SIZE = 120 * 1024,
};

struct stream {
    int in;
    uint64_t read_offset;
    uint64_t in_size;
    char *chunk;
    size_t chunk_used;
    size_t chunk_size;
    struct pt_hasher *hasher; /* of the bytes as packed */
    int out;
    struct pt_hasher *out_hasher; /* or NULL */
    size_t fields_done;
    struct pt_buffer unwritten;
    struct pt_buffer rendered;
};

static void pt_stream_drop(struct stream *stream)
{
    pt_heap_drop(&stream->chunk);
    pt_hasher_drop(&stream->hasher);
    pt_buffer_drop(&stream->unwritten);
    pt_buffer_drop(&stream->rendered);
}

static bool fail_changed(struct pt_error *err)
{
    return pt_fail(err, PT_DAMAGED, "changed since it was packed");
}

/* Consumes at least one byte, and at most *size, which becomes their number. */
static const char *take(struct stream *stream, uint64_t *size, struct pt_error *err)
{
    if (stream->chunk_used == stream->chunk_size) {
        stream->chunk_used = 0;
        stream->chunk_size = PT_MIN(stream->in_size - stream->read_offset, CHUNK_SIZE);
        if (!stream->chunk_size) {
            fail_changed(err);
            return NULL;
        }
        if (!pt_read_at(stream->in, stream->chunk, stream->chunk_size, stream->read_offset, err))
            return NULL;
        stream->read_offset += stream->chunk_size;
    }
    const char *bytes = stream->chunk + stream->chunk_used;
    *size = PT_MIN(*size, stream->chunk_size - stream->chunk_used);
    stream->chunk_used += *size;
    return bytes;
}

static bool flush(struct stream *stream, struct pt_error *err)
{
    size_t size = stream->unwritten.size;
    stream->unwritten.size = 0;
    return pt_write(stream->out, stream->unwritten.bytes, size, err);
}

static bool put(struct stream *stream, const char *bytes, size_t size, struct pt_error *err)
{
    if (stream->out_hasher)
        pt_hasher_add(stream->out_hasher, bytes, size);
    if (stream->out < 0)
        return true;
    pt_buffer_append(&stream->unwritten, bytes, size);
    return stream->unwritten.size < CHUNK_SIZE || flush(stream, err);
}

static bool pass_on(struct stream *stream, uint64_t size, struct pt_error *err)
{
    while (size) {
        uint64_t taken = size;
        const char *bytes = take(stream, &taken, err);
        if (!bytes || !put(stream, bytes, taken, err))
            return false;
        pt_hasher_add(stream->hasher, bytes, taken);
        size -= taken;
    }
    return true;
}

static bool exchange_field(struct stream *stream, const struct pt_claim_field *field,
                           struct pt_error *err)
{
    char found[PT_CLAIM_FIELD_LIMIT + 1] = "";
    for (size_t count = 0; count < PT_CLAIM_FIELD_LIMIT; count++) {
        uint64_t one = 1;
        const char *byte = take(stream, &one, err);
        if (!byte)
            return false;
        if (!isxdigit((unsigned char)*byte)) {
            stream->chunk_used--;
            break;
        }
        found[count] = *byte;
    }
    if (!*found ||
        (field->expected && !pt_equal(found, field->expected) && !pt_equal(found, field->packed)))
        return fail_changed(err);
    pt_hasher_add(stream->hasher, field->packed, strlen(field->packed));
    const char *digits = field->wanted ?: field->packed;
    return put(stream, digits, strlen(digits), err);
}

/* Passes on what lies between two records, from `start` up to `end` in the file as packed. */
static bool pass_between(struct stream *stream, const pt_claim_fields *fields, uint64_t start,
                         uint64_t end, struct pt_error *err)
{
    while (stream->fields_done < fields->count && fields->items[stream->fields_done].offset < end) {
        const struct pt_claim_field *field = &fields->items[stream->fields_done++];
        if (!pass_on(stream, field->offset - start, err) || !exchange_field(stream, field, err))
            return false;
        start = field->offset + strlen(field->packed);
    }
    return pass_on(stream, end - start, err);
}

static bool expect(struct stream *stream, const struct pt_buffer *expected, struct pt_error *err)
{
    for (size_t done = 0; done < expected->size;) {
        uint64_t taken = expected->size - done;
        const char *bytes = take(stream, &taken, err);
        if (!bytes)
            return false;
        if (memcmp(bytes, expected->bytes + done, taken) != 0)
            return fail_changed(err);
        done += taken;
    }
    return true;
}

static bool render_to_fit(const struct pt_record *record, const struct pt_placement *placement,
                          struct pt_buffer *bytes, struct pt_error *err)
{
    pt_render_bytes(record, placement, bytes);
    return !pt_record_is_padded(record) || bytes->size == record->max_length + 1 ||
           pt_fail(err, PT_FAILED, "no room for the new path");
}

static bool exchange(struct stream *stream, const struct pt_record *record,
                     const struct pt_placement *from, const struct pt_placement *to,
                     struct pt_error *err)
{
    struct pt_buffer *rendered = &stream->rendered;
    pt_render_bytes(record, from, rendered);
    if (!expect(stream, rendered, err))
        return false;
    pt_render_bytes(record, &pt_as_packed, rendered);
    pt_hasher_add(stream->hasher, rendered->bytes, rendered->size);
    if (stream->out >= 0)
        return render_to_fit(record, to, rendered, err) &&
               put(stream, rendered->bytes, rendered->size, err);
    if (stream->out_hasher) {
        pt_render_bytes(record, to, rendered);
        pt_hasher_add(stream->out_hasher, rendered->bytes, rendered->size);
    }
    return true;
}

static bool rewrite(struct stream *stream, const struct pt_entry *entry,
                    const struct pt_placement *from, const struct pt_placement *to,
                    struct pt_error *err)
{
    struct stat status;
    if (fstat(stream->in, &status) < 0)
        return pt_fail_errno(err, "reading");
    const pt_claim_fields *fields = &entry->claim_fields;
    stream->in_size = (uint64_t)status.st_size;
    /* A size in a claim field may have gained or lost digits. */
    if (!S_ISREG(status.st_mode) ||
        (!fields->count && stream->in_size != pt_relocated_size(entry, from)))
        return fail_changed(err);
    stream->chunk = pt_malloc(PT_MIN(stream->in_size, CHUNK_SIZE));
    stream->hasher = pt_hasher_new();
    uint64_t offset = 0;
    pt_auto(record_cursor) struct pt_record_cursor cursor = { .records = &entry->records };
    for (const struct pt_record *record; (record = pt_record_next(&cursor));) {
        if (!pass_between(stream, fields, offset, record->offset, err) ||
            !exchange(stream, record, from, to, err))
            return false;
        offset = pt_record_end(record);
    }
    if (!pass_between(stream, fields, offset, entry->size, err) || !flush(stream, err))
        return false;
    if (stream->read_offset < stream->in_size || stream->chunk_used < stream->chunk_size)
        return fail_changed(err);
    struct pt_digest digest = pt_hasher_finish(stream->hasher);
    return pt_digest_equal(&digest, &entry->sha256) || fail_changed(err);
}

bool pt_rewrite(const struct pt_entry *entry, int in, const struct pt_placement *from, int out,
                const struct pt_placement *to, struct pt_error *err)
{
    pt_auto(stream) struct stream stream = { .in = in, .out = out };
    return rewrite(&stream, entry, from, to, err);
}

bool pt_relocated_digest(const struct pt_entry *entry, int in, const struct pt_placement *from,
                         const struct pt_placement *to, struct pt_digest *digest,
                         struct pt_error *err)
{
    pt_auto(hasher) struct pt_hasher *hasher = pt_hasher_new();
    pt_auto(stream) struct stream stream = { .in = in, .out = -1, .out_hasher = hasher };
    if (!rewrite(&stream, entry, from, to, err))
        return false;
    *digest = pt_hasher_finish(hasher);
    return true;
}

bool pt_find_placement(const struct pt_entry *entry, int in, const struct pt_state *state,
                       const struct pt_placement **found, struct pt_error *err)
{
    for (size_t i = 0; (*found = pt_state_placement(state, i)); i++) {
        if (pt_rewrite(entry, in, *found, -1, *found, err))
            break;
        if (err->status != PT_DAMAGED)
            return false;
    }
    return true;
}

bool pt_keeps_size(const struct pt_entry *entry)
{
    pt_each(record, &entry->records)
        if (!pt_record_is_padded(record))
            return false;
    return true;
}

bool pt_rewrite_in_place(const struct pt_entry *entry, int fd, const struct pt_placement *from,
                         const struct pt_placement *to, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer bytes = { 0 };
    pt_each(record, &entry->records) {
        if (!pt_record_is_at(record, from, fd, record->offset))
            return fail_changed(err);
        if (!render_to_fit(record, to, &bytes, err) ||
            !pt_write_at(fd, bytes.bytes, bytes.size, record->offset, err))
            return false;
    }
    return true;
}

static bool record_differs(const struct pt_record *record, const struct pt_placement *from,
                           const struct pt_placement *to)
{
    if (record->series) {
        pt_each(form, &record->series->forms)
            if (record_differs(&form->record, from, to))
                return true;
        return false;
    }
    pt_auto(buffer) struct pt_buffer before = { 0 };
    pt_auto(buffer) struct pt_buffer after = { 0 };
    pt_render_string(record, from, &before);
    pt_render_string(record, to, &after);
    return !pt_equal(before.bytes, after.bytes);
}

bool pt_relocation_differs(const struct pt_entry *entry, const struct pt_placement *from,
                           const struct pt_placement *to)
{
    pt_each(record, &entry->records)
        if (record_differs(record, from, to))
            return true;
    return false;
}

/* By how much the record grows. If it shrinks, the number wraps around, and still adds up. */
static uint64_t growth(const struct pt_record *record, const struct pt_placement *placement)
{
    if (record->series) {
        uint64_t sum = 0;
        pt_each(form, &record->series->forms)
            sum += form->count * growth(&form->record, placement);
        return sum;
    }
    pt_auto(buffer) struct pt_buffer string = { 0 };
    pt_render_string(record, placement, &string);
    return (uint64_t)string.size - strlen(record->packed);
}

uint64_t pt_relocated_size(const struct pt_entry *entry, const struct pt_placement *placement)
{
    uint64_t size = entry->size;
    pt_each(record, &entry->records)
        if (!pt_record_is_padded(record))
            size += growth(record, placement);
    return size;
}

const char *pt_relocated_link(struct pt_arena *arena, const struct pt_entry *entry,
                              const struct pt_placement *placement)
{
    pt_auto(buffer) struct pt_buffer target = { 0 };
    pt_auto(buffer) struct pt_buffer string = { 0 };
    uint64_t offset = 0;
    pt_auto(record_cursor) struct pt_record_cursor cursor = { .records = &entry->records };
    for (const struct pt_record *record; (record = pt_record_next(&cursor));) {
        pt_render_string(record, placement, &string);
        pt_buffer_append(&target, entry->link + offset, record->offset - offset);
        pt_buffer_append(&target, string.bytes, string.size);
        offset = pt_record_end(record);
    }
    pt_buffer_printf(&target, "%s", entry->link + offset);
    return pt_strdup(arena, target.bytes);
}
