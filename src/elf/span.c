#include "span.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "ptpack/util/file.h"

/* zstd gives nothing until it has a whole block, of up to 128 KiB. */
#define COMPRESSED_HEAD_SIZE ((size_t)160 * 1024)

bool pt_span_part(const struct pt_span *span, uint64_t at, uint64_t size, struct pt_span *part)
{
    if (at > span->size || size > span->size - at)
        return false;
    *part = (struct pt_span){ span->bytes, span->fd, span->start + at, size, span->errnum };
    return true;
}

static bool read_from_file(const struct pt_span *span, void *bytes)
{
    struct pt_error err;
    if (pt_read_at(span->fd, bytes, span->size, span->start, &err))
        return true;
    /* With no errno, the file has shrunk. */
    *span->errnum = err.errnum ? err.errnum : EIO;
    return false;
}

bool pt_span_read(const struct pt_span *span, uint64_t at, void *bytes, size_t size)
{
    struct pt_span part;
    if (!pt_span_part(span, at, size, &part))
        return false;
    if (!part.bytes)
        return read_from_file(&part, bytes);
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

static size_t decompress_zlib(void *compressed, size_t compressed_size, void *bytes, size_t size)
{
    z_stream stream = {
        .next_in = compressed,
        .avail_in = (uInt)compressed_size,
        .next_out = bytes,
        .avail_out = (uInt)size,
    };
    if (inflateInit(&stream) != Z_OK)
        return 0;
    int status = inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return status == Z_OK || status == Z_STREAM_END ? size - stream.avail_out : 0;
}

static size_t decompress_zstd(const void *compressed, size_t compressed_size, void *bytes,
                              size_t size)
{
    ZSTD_inBuffer in = { compressed, compressed_size, 0 };
    ZSTD_outBuffer out = { bytes, size, 0 };
    ZSTD_DCtx *context = ZSTD_createDCtx();
    bool ok = context && !ZSTD_isError(ZSTD_decompressStream(context, &out, &in));
    ZSTD_freeDCtx(context);
    return ok ? out.pos : 0;
}

/* A length of 15 goes on in the bytes that follow, up to the first that is not 255. */
static size_t read_lz4_length(size_t length, const uint8_t **at, const uint8_t *end)
{
    for (bool goes_on = length == 15; goes_on && *at < end; (*at)++) {
        length += **at;
        goes_on = **at == 255;
    }
    return length;
}

/* Each sequence is some literal bytes, and then a copy of earlier output. */
static size_t decompress_lz4(const uint8_t *at, size_t compressed_size, uint8_t *bytes, size_t size)
{
    const uint8_t *end = at + compressed_size;
    size_t done = 0;
    while (at < end && done < size) {
        uint8_t token = *at++;
        size_t literals = read_lz4_length(token >> 4, &at, end);
        literals = PT_MIN(literals, (size_t)(end - at));
        literals = PT_MIN(literals, size - done);
        memcpy(bytes + done, at, literals);
        at += literals;
        done += literals;
        if (end - at < 2)
            break;
        size_t distance = pt_little_endian(at, 2);
        at += 2;
        if (!distance || distance > done)
            break;
        for (size_t left = read_lz4_length(token & 15, &at, end) + 4; left && done < size; left--) {
            bytes[done] = bytes[done - distance];
            done++;
        }
    }
    return done;
}

size_t pt_span_head(const struct pt_span *span, enum pt_compression compression, void *bytes,
                    size_t size)
{
    if (compression == PT_COMPRESSION_NONE) {
        size = PT_MIN(size, span->size);
        return pt_span_read(span, 0, bytes, size) ? size : 0;
    }
    size_t compressed_size = PT_MIN(COMPRESSED_HEAD_SIZE, span->size);
    pt_auto(heap) void *compressed = pt_malloc(compressed_size + 1);
    if (!pt_span_read(span, 0, compressed, compressed_size))
        return 0;
    if (compression == PT_COMPRESSION_LZ4)
        return decompress_lz4(compressed, compressed_size, bytes, size);
    return compression == PT_COMPRESSION_ZLIB
               ? decompress_zlib(compressed, compressed_size, bytes, size)
               : decompress_zstd(compressed, compressed_size, bytes, size);
}

uint64_t pt_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}
