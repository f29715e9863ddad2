#define ZSTD_STATIC_LINKING_ONLY /* for estimates of memory, and the size of several frames */

#include "ptpack/bundle/patch.h"

#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "ptpack/util/file.h"

enum {
    /* Past this, zstd's ordinary tables forget the start of the old bytes. */
    LONG_DISTANCE = 2 * PT_MIB,
    /* The table for long distances has an entry of 8 bytes for every 256 of the window. */
    LONG_TABLE_STEP_LOG = 8,
    LONG_TABLE_ENTRY_SIZE = 8,
    /* An ordinary table that holds the old bytes makes a rebuilt Python's patch a fifth smaller. */
    TABLE_STEP_LOG = 3,
    LARGEST_TABLE_LOG = 23,
    /* With more than this in memory, there is no room for such a table. */
    LARGE_WINDOW_LOG = 28,
};

static unsigned window_log(size_t old_size, size_t new_size)
{
    unsigned log = ZSTD_WINDOWLOG_MIN;
    while (log < ZSTD_WINDOWLOG_MAX && ((size_t)1 << log) < old_size + new_size)
        log++;
    return log;
}

static ZSTD_compressionParameters parameters_for(size_t old_size, size_t new_size, int level)
{
    ZSTD_compressionParameters parameters = ZSTD_getCParams(level, new_size, old_size);
    const unsigned log = window_log(old_size, new_size);
    parameters.windowLog = log;
    if (log <= LARGE_WINDOW_LOG)
        parameters.hashLog =
            PT_MAX(parameters.hashLog, PT_MIN(log - TABLE_STEP_LOG, LARGEST_TABLE_LOG));
    return parameters;
}

size_t pt_patch_work_size(size_t old_size, size_t new_size, int level)
{
    const ZSTD_compressionParameters parameters = parameters_for(old_size, new_size, level);
    return ZSTD_estimateCCtxSize_usingCParams(parameters) +
           ((size_t)LONG_TABLE_ENTRY_SIZE << (parameters.windowLog - LONG_TABLE_STEP_LOG));
}

static void set_parameters(ZSTD_CCtx *context, const struct pt_patch_input *input, int level)
{
    const ZSTD_compressionParameters parameters =
        parameters_for(input->old_size, input->new_size, level);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, (int)parameters.windowLog);
    ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, (int)parameters.hashLog);
    if (input->old_size <= LONG_DISTANCE)
        return;
    ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_ldmHashLog,
                           (int)parameters.windowLog - LONG_TABLE_STEP_LOG);
}

bool pt_patch_make(const struct pt_patch_input *input, int level, size_t limit,
                   struct pt_buffer *patch, struct pt_error *err)
{
    ZSTD_CCtx *context = pt_allocated(ZSTD_createCCtx());
    set_parameters(context, input, level);
    ZSTD_CCtx_refPrefix(context, input->bytes, input->old_size);
    const size_t capacity = limit - patch->size;
    size_t size = ZSTD_compress2(context, pt_buffer_reserve(patch, capacity), capacity,
                                 input->bytes + input->old_size, input->new_size);
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(size) && ZSTD_getErrorCode(size) != ZSTD_error_dstSize_tooSmall)
        return pt_fail(err, PT_FAILED, "making a patch: %s", ZSTD_getErrorName(size));
    patch->size = ZSTD_isError(size) ? 0 : patch->size + size;
    return true;
}

static bool apply_frames(ZSTD_DCtx *context, const struct pt_buffer *old,
                         const struct pt_buffer *patch, size_t size, struct pt_buffer *result,
                         struct pt_error *err)
{
    result->size = 0;
    char *out = pt_buffer_reserve(result, size);
    for (size_t done = 0; done < patch->size;) {
        size_t frame_size = ZSTD_findFrameCompressedSize(patch->bytes + done, patch->size - done);
        size_t given = frame_size;
        if (!ZSTD_isError(frame_size)) {
            ZSTD_DCtx_refPrefix(context, old->bytes, old->size);
            given = ZSTD_decompressDCtx(context, out + result->size, size - result->size,
                                        patch->bytes + done, frame_size);
        }
        if (ZSTD_isError(given))
            return pt_fail(err, PT_DAMAGED, "its patch is malformed: %s", ZSTD_getErrorName(given));
        result->size += given;
        done += frame_size;
    }
    return true;
}

bool pt_patch_apply(const struct pt_buffer *old, const struct pt_buffer *patch, size_t limit,
                    struct pt_buffer *result, struct pt_error *err)
{
    unsigned long long size = ZSTD_findDecompressedSize(patch->bytes, patch->size);
    if (size >= ZSTD_CONTENTSIZE_ERROR)
        return pt_fail(err, PT_DAMAGED, "its patch is malformed");
    if (size > limit)
        return pt_fail(err, PT_DAMAGED, "its patch would give over %zu bytes", limit);
    ZSTD_DCtx *context = pt_allocated(ZSTD_createDCtx());
    bool ok = apply_frames(context, old, patch, size, result, err);
    ZSTD_freeDCtx(context);
    return ok;
}

uint64_t pt_patch_file_size(const struct pt_patch *patch)
{
    return patch->source->size + patch->size + patch->entry->size;
}

static bool is_packed(const struct pt_entry *entry, const char *bytes, size_t size)
{
    const struct pt_digest digest = pt_sha256(bytes, size);
    return size == entry->size && pt_digest_equal(&digest, &entry->sha256);
}

bool pt_patch_file(const struct pt_patch *patch, int patches, const struct pt_buffer *old, int out,
                   struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer frame = { 0 };
    pt_auto(buffer) struct pt_buffer result = { 0 };
    if (!pt_read_at(patches, pt_buffer_reserve(&frame, patch->size), patch->size, patch->offset,
                    err))
        return pt_wrap(err, "reading the patch of %s", patch->path);
    frame.size = patch->size;
    if (!pt_patch_apply(old, &frame, patch->entry->size, &result, err))
        return pt_wrap(err, "damaged: %s", patch->path);
    if (!is_packed(patch->entry, result.bytes, result.size))
        return pt_fail(err, PT_DAMAGED, "damaged: %s: its patch gives a wrong checksum",
                       patch->path);
    return pt_write(out, result.bytes, result.size, err) || pt_wrap(err, "%s", patch->path);
}

bool pt_load_if_packed(int dir, const char *path, const struct pt_entry *entry, char *bytes)
{
    struct pt_error ignored;
    /* Without O_NONBLOCK, a FIFO in the file's place would hang the open. */
    pt_auto(fd) int fd = openat(dir, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return fd >= 0 && lseek(fd, 0, SEEK_END) == (off_t)entry->size &&
           pt_read_at(fd, bytes, entry->size, 0, &ignored) && is_packed(entry, bytes, entry->size);
}
