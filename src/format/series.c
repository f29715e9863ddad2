#include "ptpack/format/series.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "ptpack/util/table.h"

enum {
    CHUNK_SIZE = 16 * 1024,
    LONGEST_NUMBER = 10,
};

/* With an allocator that cannot fail, zlib fails only on bad input. */
static void *allocate(void *opaque, unsigned count, unsigned size)
{
    (void)opaque;
    return pt_malloc((size_t)count * size);
}

struct pt_series_writer {
    struct pt_arena *arena;
    struct pt_series *series;
    struct pt_table index_by_packed;
    uint64_t start;
    uint64_t end;
    z_stream stream;
    struct pt_buffer compressed;
    size_t pending_size;
    uint8_t pending[CHUNK_SIZE];
};

struct pt_series_writer *pt_series_writer_new(struct pt_arena *arena)
{
    struct pt_series_writer *writer = pt_malloc(sizeof *writer);
    *writer = (struct pt_series_writer){ .arena = arena,
                                         .series = pt_new(arena, struct pt_series),
                                         .stream.zalloc = allocate };
    deflateInit(&writer->stream, Z_DEFAULT_COMPRESSION);
    return writer;
}

void pt_series_writer_drop(struct pt_series_writer **writer)
{
    if (!*writer)
        return;
    deflateEnd(&(*writer)->stream);
    pt_buffer_drop(&(*writer)->compressed);
    free(*writer);
    *writer = NULL;
}

static void compress_pending(struct pt_series_writer *writer, int flush)
{
    z_stream *stream = &writer->stream;
    stream->next_in = writer->pending;
    stream->avail_in = (unsigned)writer->pending_size;
    do {
        stream->next_out = (uint8_t *)pt_buffer_reserve(&writer->compressed, CHUNK_SIZE);
        stream->avail_out = CHUNK_SIZE;
        deflate(stream, flush);
        writer->compressed.size += CHUNK_SIZE - stream->avail_out;
    } while (!stream->avail_out);
    writer->pending_size = 0;
}

static void put_number(struct pt_series_writer *writer, uint64_t number)
{
    if (writer->pending_size + LONGEST_NUMBER > CHUNK_SIZE)
        compress_pending(writer, Z_NO_FLUSH);
    for (; number >= 0x80; number >>= 7)
        writer->pending[writer->pending_size++] = (uint8_t)(number | 0x80);
    writer->pending[writer->pending_size++] = (uint8_t)number;
}

static size_t form_index(struct pt_series_writer *writer, const struct pt_record *record)
{
    size_t *index = pt_table_get(&writer->index_by_packed, record->packed);
    if (index)
        return *index;
    index = pt_new(writer->arena, size_t);
    *index = writer->series->forms.count;
    struct pt_form *form = pt_append(writer->arena, &writer->series->forms);
    form->record = *record;
    form->record.packed = pt_strdup(writer->arena, record->packed);
    pt_table_put(writer->arena, &writer->index_by_packed, form->record.packed, index);
    return *index;
}

void pt_series_add(struct pt_series_writer *writer, const struct pt_record *record)
{
    struct pt_series *series = writer->series;
    if (!series->forms.count)
        writer->start = writer->end = record->offset;
    size_t index = form_index(writer, record);
    put_number(writer, record->offset - writer->end);
    put_number(writer, index);
    series->forms.items[index].count++;
    series->gap_size += record->offset - writer->end;
    writer->end = record->offset + strlen(record->packed);
}

struct pt_record pt_series_finish(struct pt_series_writer *writer)
{
    compress_pending(writer, Z_FINISH);
    struct pt_series *series = writer->series;
    series->steps = pt_memdup(writer->arena, writer->compressed.bytes, writer->compressed.size);
    series->steps_size = writer->compressed.size;
    struct pt_record record = { .kind = PT_RECORD_SERIES, .offset = writer->start };
    record.series = series;
    return record;
}

struct pt_step_reader {
    z_stream stream;
    int status; /* zlib's */
    size_t used;
    size_t size;
    uint8_t plain[CHUNK_SIZE];
};

static struct pt_step_reader *open_steps(const struct pt_series *series)
{
    struct pt_step_reader *reader = pt_malloc(sizeof *reader);
    *reader = (struct pt_step_reader){ .stream = { .next_in = (const uint8_t *)series->steps,
                                                   .avail_in = (unsigned)series->steps_size,
                                                   .zalloc = allocate } };
    reader->status = inflateInit(&reader->stream);
    return reader;
}

static void pt_step_reader_drop(struct pt_step_reader **reader)
{
    if (*reader)
        inflateEnd(&(*reader)->stream);
    free(*reader);
    *reader = NULL;
}

static bool has_more(struct pt_step_reader *reader)
{
    while (reader->used == reader->size && reader->status == Z_OK) {
        reader->stream.next_out = reader->plain;
        reader->stream.avail_out = CHUNK_SIZE;
        reader->status = inflate(&reader->stream, Z_NO_FLUSH);
        reader->used = 0;
        reader->size = CHUNK_SIZE - reader->stream.avail_out;
    }
    return reader->used < reader->size;
}

static bool take_number(struct pt_step_reader *reader, uint64_t *number)
{
    *number = 0;
    for (int shift = 0; shift < 63 && has_more(reader); shift += 7) {
        uint8_t byte = reader->plain[reader->used++];
        *number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

bool pt_series_measure(struct pt_series *series, uint64_t limit)
{
    pt_auto(step_reader) struct pt_step_reader *reader = open_steps(series);
    while (has_more(reader)) {
        uint64_t gap, index;
        if (!take_number(reader, &gap) || !take_number(reader, &index) ||
            index >= series->forms.count)
            return false;
        struct pt_form *form = &series->forms.items[index];
        uint64_t size = gap + strlen(form->record.packed);
        if (size > limit)
            return false;
        limit -= size;
        form->count++;
        series->gap_size += gap;
    }
    return reader->status == Z_STREAM_END && !reader->stream.avail_in;
}

const struct pt_record *pt_record_next(struct pt_record_cursor *cursor)
{
    for (; cursor->index < cursor->records->count; cursor->index++) {
        const struct pt_record *record = &cursor->records->items[cursor->index];
        if (!record->series) {
            cursor->index++;
            return record;
        }
        uint64_t end = record->offset, gap, index;
        if (cursor->steps)
            end = cursor->current.offset + strlen(cursor->current.packed);
        else
            cursor->steps = open_steps(record->series);
        if (take_number(cursor->steps, &gap) && take_number(cursor->steps, &index)) {
            cursor->current = record->series->forms.items[index].record;
            cursor->current.offset = end + gap;
            return &cursor->current;
        }
        pt_step_reader_drop(&cursor->steps);
    }
    return NULL;
}

void pt_record_cursor_drop(struct pt_record_cursor *cursor)
{
    pt_step_reader_drop(&cursor->steps);
}

uint64_t pt_records_in_series(const pt_records *records)
{
    uint64_t count = 0;
    pt_each(record, records)
        if (record->series)
            pt_each(form, &record->series->forms)
                count += form->count;
    return count;
}

void pt_records_expand(struct pt_arena *arena, pt_records *records)
{
    if (!pt_records_in_series(records))
        return;
    pt_records expanded = { 0 };
    pt_auto(record_cursor) struct pt_record_cursor cursor = { .records = records };
    for (const struct pt_record *record; (record = pt_record_next(&cursor));)
        pt_push(arena, &expanded, *record);
    *records = expanded;
}
