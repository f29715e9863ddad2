#include "ptpack/format/claim_field.h"

#include <inttypes.h>
#include <string.h>

static const char *const kind_names[] = {
    [PT_CLAIM_SHA256] = "sha256",
    [PT_CLAIM_SIZE] = "size",
};

const char *pt_claim_digits(struct pt_arena *arena, enum pt_claim_kind kind,
                            const struct pt_digest *sha256, uint64_t size)
{
    if (kind == PT_CLAIM_SIZE)
        return pt_format(arena, "%" PRIu64, size);
    return pt_strdup(arena, pt_digest_to_hex(sha256).text);
}

json_t *pt_claim_fields_to_json(const pt_claim_fields *fields)
{
    json_t *list = json_array();
    pt_each(field, fields)
        json_array_append_new(list, json_pack("{ss sI ss so}", "kind", kind_names[field->kind],
                                              "offset", (json_int_t)field->offset, "packed",
                                              field->packed, "path", pt_json_text(field->path)));
    return list;
}

static bool read_field(struct pt_arena *arena, const json_t *json, struct pt_claim_field *field)
{
    const char *kind = json_string_value(json_object_get(json, "kind"));
    field->kind = pt_equal(kind, kind_names[PT_CLAIM_SIZE]) ? PT_CLAIM_SIZE : PT_CLAIM_SHA256;
    field->packed = pt_json_get_text(arena, json, "packed");
    field->path = pt_json_get_text(arena, json, "path");
    if (!pt_equal(kind, kind_names[field->kind]) || !field->packed || !field->path ||
        !pt_json_get_size(json, "offset", &field->offset))
        return false;
    size_t digits = strspn(field->packed, "0123456789abcdefABCDEF");
    return digits > 0 && digits <= PT_CLAIM_FIELD_LIMIT && !field->packed[digits];
}

bool pt_claim_fields_from_json(struct pt_arena *arena, const json_t *json, uint64_t file_size,
                               const pt_records *records, pt_claim_fields *fields,
                               struct pt_error *err)
{
    *fields = (pt_claim_fields){ 0 };
    if (json && !json_is_array(json))
        return pt_fail(err, PT_DAMAGED, "the claims are not a list");
    uint64_t previous_end = 0;
    size_t i;
    const json_t *item;
    json_array_foreach(json, i, item) {
        struct pt_claim_field *field = pt_append(arena, fields);
        if (!read_field(arena, item, field))
            return pt_fail(err, PT_DAMAGED, "malformed claim");
        uint64_t end = field->offset + strlen(field->packed);
        if (field->offset < previous_end || end > file_size ||
            pt_records_overlap(records, field->offset, end))
            return pt_fail(err, PT_DAMAGED, "a claim is out of place");
        previous_end = end;
    }
    return true;
}
