/*
 * Making and reading a series of records. Its steps are a zlib stream of two LEB128 numbers for
 * each record: the bytes since the end of the one before, and the index of its form.
 */
#pragma once

#include "ptpack/format/record.h"

struct pt_series_writer;
/* The series, and copies of its forms' `packed`, go into the arena. */
struct pt_series_writer *pt_series_writer_new(struct pt_arena *arena);
/* Takes text and JSON records, in order. Those with the same `packed` must have the same parts. */
void pt_series_add(struct pt_series_writer *writer, const struct pt_record *record);
/* The one record that stands for all those added, of which there must be some. */
struct pt_record pt_series_finish(struct pt_series_writer *writer);
void pt_series_writer_drop(struct pt_series_writer **writer);

/* Works out `gap_size` and the counts; false if the steps are malformed or exceed `limit` bytes. */
bool pt_series_measure(struct pt_series *series, uint64_t limit);

/* Goes through records, and those in their series, one by one. Set `records` and zero the rest. */
struct pt_record_cursor {
    const pt_records *records;
    size_t index;
    struct pt_step_reader *steps;
    struct pt_record current;
};

/* Never a series; NULL after the last. Valid until the next call. */
const struct pt_record *pt_record_next(struct pt_record_cursor *cursor);
void pt_record_cursor_drop(struct pt_record_cursor *cursor);

/* How many records lie in series. */
uint64_t pt_records_in_series(const pt_records *records);
/* Replaces each series by its records. */
void pt_records_expand(struct pt_arena *arena, pt_records *records);
