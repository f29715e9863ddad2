#include "ptpack/format/record.h"

#include <openssl/evp.h>
#include <string.h>

#include "ptpack/format/series.h"

static const char *const kind_names[] = {
    [PT_RECORD_TEXT] = "text",       [PT_RECORD_SHEBANG] = "shebang",
    [PT_RECORD_PADDED] = "padded",   [PT_RECORD_SEARCH_PATH] = "search-path",
    [PT_RECORD_OUTSIDE] = "outside", [PT_RECORD_JSON] = "json",
    [PT_RECORD_SERIES] = "series",
};

bool pt_record_is_padded(const struct pt_record *record)
{
    return record->kind == PT_RECORD_PADDED || record->kind == PT_RECORD_SEARCH_PATH;
}

uint64_t pt_record_end(const struct pt_record *record)
{
    if (record->series) {
        uint64_t end = record->offset + record->series->gap_size;
        pt_each(form, &record->series->forms)
            end += form->count * strlen(form->record.packed);
        return end;
    }
    return record->offset +
           (pt_record_is_padded(record) ? record->max_length + 1 : strlen(record->packed));
}

static int compare_offsets(const void *a, const void *b)
{
    const struct pt_record *left = a, *right = b;
    return (left->offset > right->offset) - (left->offset < right->offset);
}

void pt_records_sort(pt_records *records)
{
    pt_sort(records, compare_offsets);
}

bool pt_records_overlap(const pt_records *records, uint64_t start, uint64_t end)
{
    size_t low = 0, high = records->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (pt_record_end(&records->items[middle]) <= start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < records->count && records->items[low].offset < end;
}

static bool differ_only_in_offset(const struct pt_record *a, const struct pt_record *b)
{
    if (a->series || a->kind != b->kind || a->max_length != b->max_length ||
        a->parts.count != b->parts.count)
        return false;
    for (size_t i = 0; i < a->parts.count; i++)
        if (!pt_equal(a->parts.items[i], b->parts.items[i]))
            return false;
    return pt_equal(a->packed, b->packed);
}

static void write_series(const struct pt_series *series, json_t *run)
{
    json_t *forms = json_array();
    pt_each(form, &series->forms)
        json_array_append_new(forms, json_pack("{ss so so}", "kind", kind_names[form->record.kind],
                                               "packed", pt_json_text(form->record.packed), "parts",
                                               pt_json_texts(&form->record.parts)));
    json_object_set_new(run, "forms", forms);
    pt_auto(heap) char *base64 = pt_malloc((series->steps_size + 2) / 3 * 4 + 1);
    EVP_EncodeBlock((uint8_t *)base64, (const uint8_t *)series->steps, (int)series->steps_size);
    pt_json_set_text(run, "steps", base64);
}

/* Appends the object for a run of like records, and returns its empty list of offsets. */
static json_t *begin_run(json_t *runs, const struct pt_record *record)
{
    json_t *run = json_object(), *offsets = json_array();
    pt_json_set_text(run, "kind", kind_names[record->kind]);
    json_object_set_new(run, "offsets", offsets);
    if (pt_record_is_padded(record))
        json_object_set_new(run, "room", json_integer((json_int_t)record->max_length));
    if (record->series)
        write_series(record->series, run);
    pt_json_set_text(run, "packed", record->packed);
    pt_json_set_texts(run, "parts", &record->parts);
    json_array_append_new(runs, run);
    return offsets;
}

json_t *pt_records_to_json(const pt_records *records)
{
    json_t *runs = json_array(), *offsets = NULL;
    pt_each(record, records) {
        if (!offsets || !differ_only_in_offset(record - 1, record))
            offsets = begin_run(runs, record);
        json_array_append_new(offsets, json_integer((json_int_t)record->offset));
    }
    return runs;
}

static bool read_kind(const json_t *run, enum pt_record_kind *kind, struct pt_error *err)
{
    const char *name = json_string_value(json_object_get(run, "kind"));
    for (size_t i = 0; i < PT_COUNT(kind_names); i++) {
        if (pt_equal(name, kind_names[i])) {
            *kind = (enum pt_record_kind)i;
            return true;
        }
    }
    return pt_fail(err, PT_DAMAGED, "unknown kind of relocation record '%s'", name ? name : "");
}

static bool is_well_formed(const struct pt_record *record)
{
    if (!record->packed || !record->parts.count)
        return false;
    if (pt_record_is_padded(record))
        return record->max_length <= PT_PADDED_LENGTH_LIMIT &&
               strlen(record->packed) <= record->max_length;
    if (record->kind == PT_RECORD_SHEBANG)
        return record->parts.count > 1 && pt_starts_with(record->parts.items[0], "#!") &&
               *record->packed;
    return *record->packed;
}

/* All but the offset. */
static bool read_form(struct pt_arena *arena, const json_t *json, struct pt_record *record)
{
    record->packed = pt_json_get_text(arena, json, "packed");
    record->parts = pt_json_get_texts(arena, json, "parts");
    return (!pt_record_is_padded(record) || pt_json_get_size(json, "room", &record->max_length)) &&
           record->parts.count == json_array_size(json_object_get(json, "parts")) &&
           is_well_formed(record);
}

static bool read_steps(struct pt_arena *arena, const char *base64, struct pt_series *series)
{
    size_t length = base64 ? strlen(base64) : 0;
    if (!length || length % 4)
        return false;
    uint8_t *steps = pt_alloc(arena, length / 4 * 3);
    int size = EVP_DecodeBlock(steps, (const uint8_t *)base64, (int)length);
    if (size < 3)
        return false;
    /* OpenSSL counts the padding too. */
    series->steps_size = (size_t)size - (base64[length - 1] == '=') - (base64[length - 2] == '=');
    series->steps = (const char *)steps;
    return true;
}

static bool read_series(struct pt_arena *arena, const json_t *run, uint64_t file_size,
                        struct pt_record *record)
{
    struct pt_series *series = pt_new(arena, struct pt_series);
    record->series = series;
    const json_t *forms = json_object_get(run, "forms"), *json;
    size_t i;
    json_array_foreach(forms, i, json) {
        struct pt_record *form = &pt_append(arena, &series->forms)->record;
        struct pt_error ignored;
        if (!read_kind(json, &form->kind, &ignored) ||
            (form->kind != PT_RECORD_TEXT && form->kind != PT_RECORD_JSON) ||
            !read_form(arena, json, form))
            return false;
    }
    return json_array_size(json_object_get(run, "offsets")) == 1 &&
           read_steps(arena, json_string_value(json_object_get(run, "steps")), series) &&
           pt_series_measure(series, file_size);
}

static bool read_run(struct pt_arena *arena, const json_t *run, uint64_t file_size,
                     pt_records *records, struct pt_error *err)
{
    struct pt_record record = { 0 };
    const json_t *offsets = json_object_get(run, "offsets"), *offset;
    if (!read_kind(run, &record.kind, err))
        return false;
    bool is_sound = record.kind == PT_RECORD_SERIES ? read_series(arena, run, file_size, &record)
                                                    : read_form(arena, run, &record);
    if (!is_sound || !json_array_size(offsets))
        return pt_fail(err, PT_DAMAGED, "malformed relocation record");
    size_t i;
    json_array_foreach(offsets, i, offset) {
        record.offset = (uint64_t)json_integer_value(offset);
        if (!json_is_integer(offset) || record.offset > PT_MIN(file_size, INT64_MAX) ||
            pt_record_end(&record) > file_size)
            return pt_fail(err, PT_DAMAGED, "a relocation record lies outside its file");
        if (records->count && record.offset < pt_record_end(&records->items[records->count - 1]))
            return pt_fail(err, PT_DAMAGED, "relocation records overlap");
        pt_push(arena, records, record);
    }
    return true;
}

bool pt_records_from_json(struct pt_arena *arena, const json_t *json, uint64_t file_size,
                          pt_records *records, struct pt_error *err)
{
    *records = (pt_records){ 0 };
    if (json && !json_is_array(json))
        return pt_fail(err, PT_DAMAGED, "the relocation records are not a list");
    size_t i;
    const json_t *run;
    json_array_foreach(json, i, run)
        if (!read_run(arena, run, file_size, records, err))
            return false;
    return true;
}
