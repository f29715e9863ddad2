#define ZSTD_STATIC_LINKING_ONLY /* for ZSTD_d_forceIgnoreChecksum */

#include "frame.h"

#include <inttypes.h>
#include <zstd.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"

bool pt_frame_load(int fd, uint64_t offset, const struct pt_frame *frame,
                   struct pt_buffer *compressed, struct pt_error *err)
{
    compressed->size = 0;
    char *bytes = pt_buffer_reserve(compressed, frame->compressed_size);
    if (!pt_read_at(fd, bytes, frame->compressed_size, offset, err))
        return false;
    compressed->size = frame->compressed_size;
    struct pt_digest digest = pt_sha256(bytes, compressed->size);
    return pt_digest_equal(&digest, &frame->sha256) ||
           pt_fail(err, PT_DAMAGED, "damaged: the frame at byte %" PRIu64 " has a wrong checksum",
                   offset);
}

bool pt_frame_decompress(const struct pt_buffer *compressed, bool verified, struct pt_buffer *plain,
                         struct pt_error *err)
{
    unsigned long long size = ZSTD_getFrameContentSize(compressed->bytes, compressed->size);
    if (size == 0 || size >= ZSTD_CONTENTSIZE_ERROR ||
        ZSTD_findFrameCompressedSize(compressed->bytes, compressed->size) != compressed->size)
        return pt_fail(err, PT_DAMAGED, "damaged: a frame is malformed");
    if (size > PT_FRAME_LIMIT)
        return pt_fail(err, PT_DAMAGED, "a frame is over the limit of 64 MiB");

    ZSTD_DCtx *context = pt_allocated(ZSTD_createDCtx());
    ZSTD_DCtx_setParameter(context, ZSTD_d_forceIgnoreChecksum, verified);
    plain->size = 0;
    size_t result = ZSTD_decompressDCtx(context, pt_buffer_reserve(plain, size), size,
                                        compressed->bytes, compressed->size);
    ZSTD_freeDCtx(context);
    if (ZSTD_isError(result))
        return pt_fail(err, PT_DAMAGED, "damaged: %s", ZSTD_getErrorName(result));
    plain->size = result;
    return true;
}
