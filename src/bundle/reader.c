#include "ptpack/bundle/reader.h"

#include <string.h>

#include "decoder.h"
#include "frame.h"
#include "ptpack/bundle/patch.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "tar_reader.h"

struct pt_reader {
    struct pt_arena *arena;
    const struct pt_bundle *bundle;
    struct pt_pipe pipe;
    struct pt_decoder *decoder;
    struct archive *tar;
    struct archive_entry *member;
    struct pt_error decoder_error; /* libarchive cannot carry our errors, so they wait here */
    struct pt_buffer list_patch;
    struct pt_contents contents;
};

static la_ssize_t read_callback(struct archive *tar, void *context, const void **bytes)
{
    (void)tar;
    struct pt_reader *reader = context;
    const struct pt_buffer *plain;
    if (reader->decoder_error.status != PT_OK ||
        !pt_decoder_next(reader->decoder, &plain, &reader->decoder_error))
        return ARCHIVE_FATAL;
    *bytes = plain ? plain->bytes : NULL;
    return plain ? (la_ssize_t)plain->size : 0;
}

/* Passes `ok` on, unless the decoder failed: its error is the cause of any from libarchive. */
static bool prefer_decoder_error(const struct pt_reader *reader, bool ok, struct pt_error *err)
{
    if (reader->decoder_error.status == PT_OK)
        return ok;
    *err = reader->decoder_error;
    return false;
}

static bool read_next_member(struct pt_reader *reader, const char *path, size_t limit,
                             struct pt_buffer *content, struct pt_error *err)
{
    return pt_tar_next(reader->tar, &reader->member, err) &&
           pt_tar_read_member(reader->tar, reader->member, path, limit, content, err);
}

static bool check_header(const struct pt_contents *contents, const struct pt_manifest *manifest,
                         struct pt_error *err)
{
    return pt_header_equal(&contents->header, &manifest->header) ||
           pt_fail(err, PT_DAMAGED, "damaged: its header and its manifest disagree");
}

/* A .run file's program lies outside the frames, but the list has the hash of the copy inside. */
static bool check_program(const struct pt_bundle *bundle, const struct pt_digest *sha256,
                          struct pt_error *err)
{
    if (!bundle || bundle->start == 0)
        return true;
    if (sha256 && bundle->start <= PT_FRAME_LIMIT) {
        const struct pt_frame program = { .compressed_size = bundle->start, .sha256 = *sha256 };
        pt_auto(buffer) struct pt_buffer bytes = { 0 };
        if (pt_frame_load(bundle->fd, 0, &program, &bytes, err))
            return true;
    }
    return pt_fail(err, PT_DAMAGED,
                   "damaged: the program at its start is not the one it was packed with");
}

static bool parse_list(struct pt_reader *reader, const struct pt_known_list *known,
                       struct pt_error *err)
{
    struct pt_contents *contents = &reader->contents;
    if (!pt_header_read_list(reader->arena, &contents->header, &contents->list_text, known,
                             &contents->entries, err))
        return false;
    const struct pt_entry *program = pt_entries_find(&contents->entries, PT_UNPACKER_PATH);
    return check_program(reader->bundle, program ? &program->sha256 : NULL, err);
}

static bool read_patched_start(struct pt_reader *reader, struct pt_error *err)
{
    struct pt_contents *contents = &reader->contents;
    pt_auto(buffer) struct pt_buffer table = { 0 };
    return read_next_member(reader, PT_LIST_PATCH_PATH, PT_LIST_LIMIT, &reader->list_patch, err) &&
           read_next_member(reader, PT_PATCH_TABLE_PATH, PT_LIST_LIMIT, &table, err) &&
           pt_patch_table_read(reader->arena, table.bytes, table.size, &contents->patches, err) &&
           check_program(reader->bundle, &contents->header.unpacker_sha256, err);
}

static bool read_start(struct pt_reader *reader, struct pt_error *err)
{
    struct pt_contents *contents = &reader->contents;
    struct pt_buffer *header = &contents->header_text;
    if (archive_read_open(reader->tar, reader, NULL, read_callback, NULL) != ARCHIVE_OK)
        return pt_tar_fail(reader->tar, err);

    if (!read_next_member(reader, PT_HEADER_PATH, PT_HEADER_LIMIT, header, err))
        return false;
    if (!pt_header_read(reader->arena, header->bytes, header->size, &contents->header, err))
        return false;
    if (reader->bundle && !check_header(contents, &reader->bundle->manifest, err))
        return false;

    if (pt_header_is_patched(&contents->header))
        return read_patched_start(reader, err);
    return read_next_member(reader, PT_LIST_PATH, PT_LIST_LIMIT, &contents->list_text, err) &&
           parse_list(reader, NULL, err);
}

struct pt_reader *pt_reader_open(struct pt_arena *arena, const struct pt_bundle *bundle, int pipe,
                                 struct pt_error *err)
{
    struct pt_reader *reader = pt_new(arena, struct pt_reader);
    reader->arena = arena;
    reader->bundle = bundle;
    reader->pipe.fd = pipe;
    reader->decoder = pt_decoder_new(bundle, &reader->pipe);
    reader->tar = pt_tar_new();
    if (!prefer_decoder_error(reader, read_start(reader, err), err))
        pt_reader_drop(&reader);
    return reader;
}

struct pt_contents *pt_reader_contents(struct pt_reader *reader)
{
    return &reader->contents;
}

bool pt_reader_rebuild_list(struct pt_reader *reader, const struct pt_buffer *base_list,
                            const pt_entries *base, struct pt_error *err)
{
    struct pt_contents *contents = &reader->contents;
    /* Its lines stand for the base's entries, so it must be the very text that gave those. */
    const struct pt_digest id = pt_sha256(base_list->bytes, base_list->size);
    if (!pt_digest_equal(&id, &contents->header.base_sha256))
        return pt_fail(err, PT_DAMAGED, "the " PT_LIST_PATH " of its base has a wrong checksum");
    if (!pt_patch_apply(base_list, &reader->list_patch, PT_LIST_LIMIT, &contents->list_text, err))
        return pt_wrap(err, "damaged: " PT_LIST_PATH);
    return parse_list(reader, &(struct pt_known_list){ base_list, base }, err) &&
           pt_patch_table_resolve(&contents->patches, &contents->entries, base, err);
}

bool pt_reader_next(struct pt_reader *reader, struct archive_entry **member, struct pt_error *err)
{
    if (!prefer_decoder_error(reader, pt_tar_next(reader->tar, &reader->member, err), err))
        return false;
    if (!reader->member)
        return pt_fail(err, PT_DAMAGED, "damaged: it has no manifest");
    bool is_manifest = pt_equal(archive_entry_pathname(reader->member), PT_MANIFEST_PATH);
    *member = is_manifest ? NULL : reader->member;
    return true;
}

bool pt_reader_deliver(struct pt_reader *reader, struct pt_piece piece, struct pt_error *err)
{
    uint64_t size = (uint64_t)archive_entry_size(reader->member);
    if (size == 0)
        return pt_decoder_defer(reader->decoder, &piece, err);
    for (; piece.offset < size; piece.offset += piece.size) {
        la_int64_t offset;
        const void *bytes;
        if (archive_read_data_block(reader->tar, &bytes, &piece.size, &offset) != ARCHIVE_OK ||
            (uint64_t)offset != piece.offset)
            return prefer_decoder_error(reader, pt_tar_fail(reader->tar, err), err);
        piece.bytes = bytes;
        if (!pt_decoder_defer(reader->decoder, &piece, err))
            return false;
    }
    return true;
}

bool pt_reader_save(struct pt_reader *reader, int out, struct pt_error *err)
{
    const uint64_t size = (uint64_t)archive_entry_size(reader->member);
    size_t block_size;
    for (uint64_t done = 0; done < size; done += block_size) {
        la_int64_t offset;
        const void *block;
        if (archive_read_data_block(reader->tar, &block, &block_size, &offset) != ARCHIVE_OK ||
            (uint64_t)offset != done)
            return prefer_decoder_error(reader, pt_tar_fail(reader->tar, err), err);
        if (!pt_write(out, block, block_size, err))
            return false;
    }
    return true;
}

bool pt_reader_save_patches(struct pt_reader *reader, int out, struct pt_error *err)
{
    struct archive_entry *member;
    if (!pt_reader_next(reader, &member, err))
        return false;
    if (!member || !pt_equal(archive_entry_pathname(member), PT_PATCHES_PATH) ||
        (uint64_t)archive_entry_size(member) != pt_patch_table_size(&reader->contents.patches))
        return pt_fail(err, PT_DAMAGED, "damaged: " PT_PATCHES_PATH " is not as its table says");
    return pt_reader_save(reader, out, err);
}

static bool frames_match(const pt_frames *found, const pt_frames *listed,
                         const struct pt_trailer *trailer)
{
    if (found->count != listed->count + 1)
        return false;
    const struct pt_frame *last = &found->items[listed->count];
    if (last->compressed_size != trailer->last_frame_size ||
        !pt_digest_equal(&last->sha256, &trailer->last_frame_sha256))
        return false;
    size_t size = listed->count * sizeof *listed->items;
    return size == 0 || memcmp(found->items, listed->items, size) == 0;
}

/* What pt_bundle_open() and the decoder check as they go, a pipe allows only at its end. */
static bool check_pipe(struct pt_reader *reader, const struct pt_key *trusted, struct pt_error *err)
{
    struct pt_contents *contents = &reader->contents;
    struct pt_trailer trailer;
    contents->trailer_bytes = reader->pipe.trailer_bytes;
    if (!pt_trailer_decode(contents->trailer_bytes, trusted, &trailer, err) ||
        !pt_trailer_read_manifest(reader->arena, &trailer, &contents->manifest_text,
                                  &contents->manifest, err))
        return false;
    if (trailer.bundle_size != reader->pipe.size + PT_TRAILER_SIZE ||
        !frames_match(pt_decoder_frames(reader->decoder), &contents->manifest.frames, &trailer))
        return pt_fail(err, PT_DAMAGED, "damaged: its frames have wrong checksums");
    return check_header(contents, &contents->manifest, err);
}

bool pt_reader_finish(struct pt_reader *reader, const struct pt_key *trusted, struct pt_error *err)
{
    struct pt_contents *contents = &reader->contents;
    bool ended = pt_tar_read_member(reader->tar, reader->member, PT_MANIFEST_PATH,
                                    PT_MANIFEST_LIMIT, &contents->manifest_text, err) &&
                 pt_tar_expect_end(reader->tar, err);
    if (!prefer_decoder_error(reader, ended, err) || !pt_decoder_finish(reader->decoder, err))
        return false;
    if (!reader->bundle)
        return check_pipe(reader, trusted, err);
    contents->manifest = reader->bundle->manifest;
    contents->trailer_bytes = reader->bundle->trailer_bytes;
    struct pt_digest found = pt_sha256(contents->manifest_text.bytes, contents->manifest_text.size);
    return pt_digest_equal(&found, &reader->bundle->trailer.manifest_sha256) ||
           pt_fail(err, PT_DAMAGED, "damaged: it has two manifests");
}

void pt_reader_stop(struct pt_reader *reader)
{
    pt_decoder_drop(&reader->decoder);
}

void pt_reader_drop(struct pt_reader **reader)
{
    if (!*reader)
        return;
    pt_reader_stop(*reader);
    pt_tar_drop(&(*reader)->tar);
    pt_pipe_drop(&(*reader)->pipe);
    pt_buffer_drop(&(*reader)->list_patch);
    pt_buffer_drop(&(*reader)->contents.header_text);
    pt_buffer_drop(&(*reader)->contents.list_text);
    pt_buffer_drop(&(*reader)->contents.manifest_text);
    *reader = NULL;
}
