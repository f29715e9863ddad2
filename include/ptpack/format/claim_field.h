/* The hash or size of a relocated file, where a conda record states it. It follows that file. */
#pragma once

#include "ptpack/format/record.h"

/* A field is a whole run of hex digits, of at most this many. */
#define PT_CLAIM_FIELD_LIMIT 64

enum pt_claim_kind {
    PT_CLAIM_SHA256,
    PT_CLAIM_SIZE,
};

struct pt_claim_field {
    enum pt_claim_kind kind;
    uint64_t offset;    /* in the conda record as packed */
    const char *packed; /* its digits there */
    const char *path;   /* of the file that it describes */
    /* These two are never stored, and may be NULL. */
    const char *expected; /* the only digits but `packed` that leave the conda record intact */
    const char *wanted;   /* what a rewrite puts in place of `packed` */
};

/* In order of offset, and overlapping neither each other nor a record. */
typedef PT_VEC(struct pt_claim_field) pt_claim_fields;

/* The field's digits for a file with this hash and size. */
const char *pt_claim_digits(struct pt_arena *arena, enum pt_claim_kind kind,
                            const struct pt_digest *sha256, uint64_t size);

json_t *pt_claim_fields_to_json(const pt_claim_fields *fields);
/* `json` may be NULL. PT_DAMAGED if they overlap, or lie outside `file_size` bytes. */
bool pt_claim_fields_from_json(struct pt_arena *arena, const json_t *json, uint64_t file_size,
                               const pt_records *records, pt_claim_fields *fields,
                               struct pt_error *err);
