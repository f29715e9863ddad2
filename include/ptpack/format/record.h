/* Relocation as data. Records never change, and keep the packed bytes so they can be inverted. */
#pragma once

#include "ptpack/util/json.h"

enum pt_record_kind {
    PT_RECORD_TEXT,        /* a path in text; the file's size follows */
    PT_RECORD_SHEBANG,     /* a script's start; becomes a trampoline when it must */
    PT_RECORD_PADDED,      /* a string in a binary, padded with NULs to `max_length` */
    PT_RECORD_SEARCH_PATH, /* the same, and a list of folders to which --map applies */
    PT_RECORD_OUTSIDE,     /* a path in text or a symlink, to which only --map applies */
    PT_RECORD_JSON,        /* a path in text, written with JSON's escapes */
    PT_RECORD_SERIES,      /* many text and JSON records; it has no `packed` or `parts` itself */
};

/* The bytes `packed` at `offset` become `parts`, joined by the prefix. */
struct pt_record {
    enum pt_record_kind kind;
    uint64_t offset;     /* in the file as packed */
    uint64_t max_length; /* in binaries: the longest string that fits, without its NUL */
    const char *packed;
    pt_strings parts;
    const struct pt_series *series;
};

/* In order of offset, and not overlapping. */
typedef PT_VEC(struct pt_record) pt_records;

/* Records of a series that differ only in their offsets. */
struct pt_form {
    struct pt_record record;
    uint64_t count;
};

/* A data file may hold the prefix millions of times, so the offsets stay compressed in memory. */
struct pt_series {
    PT_VEC(struct pt_form) forms;
    uint64_t gap_size; /* of all the bytes before and between its records */
    const char *steps; /* see series.h */
    size_t steps_size;
};

#define PT_PADDED_LENGTH_LIMIT (16 * PT_MIB)

/* Whether NULs follow the string up to `max_length`, so that the file keeps its size. */
bool pt_record_is_padded(const struct pt_record *record);
/* The offset that follows the record in the file as packed. */
uint64_t pt_record_end(const struct pt_record *record);
void pt_records_sort(pt_records *records);
/* Whether any record has a byte from `start` up to `end`. A series has its gaps too. */
bool pt_records_overlap(const pt_records *records, uint64_t start, uint64_t end);

json_t *pt_records_to_json(const pt_records *records);
/* PT_DAMAGED for an unknown kind, or records that overlap or lie outside `file_size` bytes. */
bool pt_records_from_json(struct pt_arena *arena, const json_t *json, uint64_t file_size,
                          pt_records *records, struct pt_error *err);
