/* What one record stands for under a placement. Trees depend on these bytes: they are format. */
#pragma once

#include "ptpack/format/placement.h"
#include "ptpack/format/record.h"

extern const struct pt_placement pt_as_packed;

/* Replaces the buffer's content with the string, which may exceed max_length. Not for a series. */
void pt_render_string(const struct pt_record *record, const struct pt_placement *placement,
                      struct pt_buffer *string);
/* The same, with NULs up to max_length. */
void pt_render_bytes(const struct pt_record *record, const struct pt_placement *placement,
                     struct pt_buffer *bytes);
/* Whether the file holds the record's bytes at `offset`. */
bool pt_record_is_at(const struct pt_record *record, const struct pt_placement *placement, int fd,
                     uint64_t offset);

/* The record's parts after the maps. Adds the paths that maps apply to to `mappable`, if given. */
pt_strings pt_mapped_parts(struct pt_arena *arena, const struct pt_record *record,
                           const struct pt_placement *placement, pt_strings *mappable);
