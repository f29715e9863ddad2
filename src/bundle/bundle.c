#include "ptpack/bundle/bundle.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>

#include "frame.h"
#include "ptpack/bundle/recognize.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "tar_reader.h"

enum {
    /* Holds a whole zstd block, so that its first bytes can be decoded. */
    PEEK_SIZE = 256 * 1024,
};

static bool starts_as_program(int fd)
{
    char magic[SELFMAG];
    struct pt_error ignored;
    return pt_read_at(fd, magic, sizeof magic, 0, &ignored) && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

static bool explain_no_trailer(int fd, uint64_t file_size, struct pt_error *err)
{
    size_t size = PT_MIN(file_size, PEEK_SIZE);
    pt_auto(heap) uint8_t *bytes = pt_malloc(size);
    if (!pt_read_at(fd, bytes, size, 0, err))
        return false;
    if (!starts_as_program(fd) && !pt_check_bundle_start(bytes, size, err))
        return false;
    if (!pt_read_at(fd, bytes, size, file_size - size, err))
        return false;
    for (size_t extra = 1; extra + PT_TRAILER_SIZE <= size; extra++)
        if (pt_trailer_has_magic(bytes + size - extra - PT_TRAILER_SIZE))
            return pt_fail(err, PT_DAMAGED, "damaged: its trailer is followed by %zu more byte%s",
                           extra, pt_plural(extra));
    pt_error_set(err, PT_DAMAGED, "truncated%s: it does not end in a trailer",
                 starts_as_program(fd) ? ", or not a ptpack bundle" : "");
    return pt_hint(err, "Copy it again, and compare its size with the original's.");
}

static bool read_trailer(struct pt_bundle *bundle, const struct pt_key *trusted,
                         struct pt_error *err)
{
    struct stat status;
    bundle->fd = open(bundle->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (bundle->fd < 0 || fstat(bundle->fd, &status) < 0)
        return pt_fail_errno(err, "cannot open it");
    if (!S_ISREG(status.st_mode))
        return pt_fail(err, PT_DAMAGED, "not a ptpack bundle: it is %s",
                       S_ISDIR(status.st_mode) ? "a folder" : "no regular file");
    uint64_t size = (uint64_t)status.st_size;
    if (size >= PT_TRAILER_SIZE && !pt_read_at(bundle->fd, bundle->trailer_bytes, PT_TRAILER_SIZE,
                                               size - PT_TRAILER_SIZE, err))
        return false;
    if (!pt_trailer_has_magic(bundle->trailer_bytes))
        return explain_no_trailer(bundle->fd, size, err);
    if (!pt_trailer_decode(bundle->trailer_bytes, trusted, &bundle->trailer, err))
        return false;
    if (bundle->trailer.bundle_size > size)
        return pt_fail(err, PT_DAMAGED, "truncated: bytes are missing before its end");
    bundle->start = size - bundle->trailer.bundle_size;
    if (bundle->start > 0 && !starts_as_program(bundle->fd))
        return pt_fail(err, PT_DAMAGED, "damaged: it is longer than its trailer says");
    return true;
}

bool pt_bundle_identify(const char *path, const struct pt_key *trusted, struct pt_trailer *trailer,
                        struct pt_error *err)
{
    struct pt_bundle bundle = { .path = path };
    bool ok = read_trailer(&bundle, trusted, err);
    pt_fd_drop(&bundle.fd);
    *trailer = bundle.trailer;
    return ok || pt_wrap(err, "%s", path);
}

struct pt_frame pt_bundle_frame(const struct pt_bundle *bundle, size_t index)
{
    if (index < bundle->manifest.frames.count)
        return bundle->manifest.frames.items[index];
    return (struct pt_frame){ .compressed_size = bundle->trailer.last_frame_size,
                              .sha256 = bundle->trailer.last_frame_sha256 };
}

static bool read_manifest_text(const struct pt_bundle *bundle, uint64_t offset,
                               struct pt_buffer *text, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer compressed = { 0 };
    pt_auto(buffer) struct pt_buffer plain = { 0 };
    struct pt_frame last = pt_bundle_frame(bundle, SIZE_MAX);
    if (!pt_frame_load(bundle->fd, bundle->start + offset, &last, &compressed, err) ||
        !pt_frame_decompress(&compressed, true, &plain, err))
        return false;
    pt_auto(tar) struct archive *tar = pt_tar_new();
    if (archive_read_open_memory(tar, plain.bytes, plain.size) != ARCHIVE_OK)
        return pt_tar_fail(tar, err);
    struct archive_entry *member;
    if (!pt_tar_next(tar, &member, err))
        return false;
    if (!pt_tar_read_member(tar, member, PT_MANIFEST_PATH, PT_MANIFEST_LIMIT, text, err))
        return false;
    return pt_tar_expect_end(tar, err);
}

static bool read_manifest(struct pt_bundle *bundle, struct pt_error *err)
{
    const struct pt_trailer *trailer = &bundle->trailer;
    if (trailer->last_frame_size > PT_FRAME_LIMIT)
        return pt_fail(err, PT_DAMAGED, "the last frame is over the limit of 64 MiB");
    if (trailer->last_frame_size + PT_TRAILER_SIZE > trailer->bundle_size)
        return pt_fail(err, PT_DAMAGED, "damaged: its last frame lies outside it");
    uint64_t last_offset = trailer->bundle_size - PT_TRAILER_SIZE - trailer->last_frame_size;
    pt_auto(buffer) struct pt_buffer text = { 0 };
    if (!read_manifest_text(bundle, last_offset, &text, err) ||
        !pt_trailer_read_manifest(bundle->arena, trailer, &text, &bundle->manifest, err))
        return false;
    uint64_t covered = 0;
    pt_each(frame, &bundle->manifest.frames)
        covered += frame->compressed_size;
    return covered == last_offset ||
           pt_fail(err, PT_DAMAGED, "damaged: it has bytes that belong to no frame");
}

struct pt_bundle *pt_bundle_open(struct pt_arena *arena, const char *path,
                                 const struct pt_key *trusted, struct pt_error *err)
{
    struct pt_bundle *bundle = pt_new(arena, struct pt_bundle);
    bundle->arena = arena;
    bundle->path = path;
    if (!read_trailer(bundle, trusted, err) || !read_manifest(bundle, err)) {
        pt_error_prepend(err, "%s", path);
        pt_bundle_drop(&bundle);
    }
    return bundle;
}

void pt_bundle_drop(struct pt_bundle **bundle)
{
    if (*bundle)
        pt_fd_drop(&(*bundle)->fd);
    *bundle = NULL;
}
