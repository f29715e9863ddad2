/* A bundle's members in order: the header and the list, the tree's members, the manifest. */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "ptpack/bundle/bundle.h"
#include "ptpack/bundle/piece.h"
#include "ptpack/format/patch_table.h"

/* What the reader has learnt. The texts and the trailer are kept in the unpacked tree. */
struct pt_contents {
    struct pt_header header;
    struct pt_buffer header_text;
    pt_patch_table patches;
    /* If the list is a patch, from pt_reader_rebuild_list() on: */
    pt_entries entries;
    struct pt_buffer list_text;
    /* From pt_reader_finish() on: */
    struct pt_manifest manifest;
    struct pt_buffer manifest_text;
    const uint8_t *trailer_bytes;
};

struct pt_reader;

/* Reads the header and the list, into the arena, from the bundle or, if that is NULL, the pipe. */
struct pt_reader *pt_reader_open(struct pt_arena *arena, const struct pt_bundle *bundle, int pipe,
                                 struct pt_error *err);
struct pt_contents *pt_reader_contents(struct pt_reader *reader);
/* For a list that is a patch: makes it from the base's, and resolves the table of patches. */
bool pt_reader_rebuild_list(struct pt_reader *reader, const struct pt_buffer *base_list,
                            const pt_entries *base, struct pt_error *err);
/* For such a delta, before any other member: writes .ptpack/patches to `out`. */
bool pt_reader_save_patches(struct pt_reader *reader, int out, struct pt_error *err);
/* Sets *member, to NULL once the manifest comes next. */
bool pt_reader_next(struct pt_reader *reader, struct archive_entry **member, struct pt_error *err);
/* Hands the member's bytes to workers, in copies of `piece`; an empty file gives one. */
bool pt_reader_deliver(struct pt_reader *reader, struct pt_piece piece, struct pt_error *err);
/* Or writes them to `out`, now. */
bool pt_reader_save(struct pt_reader *reader, int out, struct pt_error *err);
/* Waits for all pieces, and checks the whole. Of a pipe, nothing is to be believed before this. */
bool pt_reader_finish(struct pt_reader *reader, const struct pt_key *trusted, struct pt_error *err);
/* After a failure: no piece is delivered once this returns. */
void pt_reader_stop(struct pt_reader *reader);
void pt_reader_drop(struct pt_reader **reader);
