#include "ptpack/elf/span.h"

#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "ptpack/util/file.h"

/* zstd gives nothing until it has a whole block, of up to 128 KiB. */
#define PACKED_HEAD_SIZE ((size_t)160 * 1024)

bool pt_span_part(const struct pt_span *span, uint64_t at, uint64_t size, struct pt_span *part)
{
    if (at > span->size || size > span->size - at)
        return false;
    *part = (struct pt_span){ span->bytes, span->fd, span->start + at, size };
    return true;
}

bool pt_span_read(const struct pt_span *span, uint64_t at, void *bytes, size_t size)
{
    struct pt_span part;
    struct pt_error ignored;
    if (!pt_span_part(span, at, size, &part))
        return false;
    if (!part.bytes)
        return pt_read_at(part.fd, bytes, size, part.start, &ignored);
    memcpy(bytes, (const char *)part.bytes + part.start, size);
    return true;
}

uint64_t pt_span_skip_zeros(const struct pt_span *span, uint64_t at)
{
    uint8_t chunk[4096];
    /* Usually there are none, so the first look is a short one. */
    for (size_t most = 16; at < span->size; most = sizeof chunk) {
        size_t size = PT_MIN(most, span->size - at);
        if (!pt_span_read(span, at, chunk, size))
            return at;
        for (size_t i = 0; i < size; i++, at++)
            if (chunk[i])
                return at;
    }
    return span->size;
}

static size_t unpack_zlib(void *packed, size_t packed_size, void *bytes, size_t size)
{
    z_stream stream = {
        .next_in = packed,
        .avail_in = (uInt)packed_size,
        .next_out = bytes,
        .avail_out = (uInt)size,
    };
    if (inflateInit(&stream) != Z_OK)
        return 0;
    int status = inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return status == Z_OK || status == Z_STREAM_END ? size - stream.avail_out : 0;
}

static size_t unpack_zstd(const void *packed, size_t packed_size, void *bytes, size_t size)
{
    ZSTD_inBuffer in = { packed, packed_size, 0 };
    ZSTD_outBuffer out = { bytes, size, 0 };
    ZSTD_DCtx *context = ZSTD_createDCtx();
    bool ok = context && !ZSTD_isError(ZSTD_decompressStream(context, &out, &in));
    ZSTD_freeDCtx(context);
    return ok ? out.pos : 0;
}

size_t pt_span_head(const struct pt_span *span, enum pt_packing packing, void *bytes, size_t size)
{
    if (packing == PT_PACKING_NONE) {
        size = PT_MIN(size, span->size);
        return pt_span_read(span, 0, bytes, size) ? size : 0;
    }
    size_t packed_size = PT_MIN(PACKED_HEAD_SIZE, span->size);
    pt_auto(heap) void *packed = pt_malloc(packed_size + 1);
    if (!pt_span_read(span, 0, packed, packed_size))
        return 0;
    return packing == PT_PACKING_ZLIB ? unpack_zlib(packed, packed_size, bytes, size)
                                      : unpack_zstd(packed, packed_size, bytes, size);
}

uint64_t pt_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}
