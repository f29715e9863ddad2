/* Bytes in memory or in a file, of which a parser reads only the few that it asks for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pt_span {
    const void *bytes; /* if NULL, they are in the file `fd` */
    int fd;
    uint64_t start;
    uint64_t size;
    int *errnum; /* for a file: where a failed read leaves its errno */
};

/* These two are false unless all the bytes lie in the span. */
bool pt_span_read(const struct pt_span *span, uint64_t at, void *bytes, size_t size);
bool pt_span_part(const struct pt_span *span, uint64_t at, uint64_t size, struct pt_span *part);
/* The place of the first byte from `at` on that is not zero, or the span's size. */
uint64_t pt_span_skip_zeros(const struct pt_span *span, uint64_t at);

enum pt_compression {
    PT_COMPRESSION_NONE,
    PT_COMPRESSION_ZLIB,
    PT_COMPRESSION_ZSTD,
    PT_COMPRESSION_LZ4, /* one bare block */
};

/* Decompresses the first `size` bytes, or as many as it can, and gives their number. */
size_t pt_span_head(const struct pt_span *span, enum pt_compression compression, void *bytes,
                    size_t size);

/* The little-endian number of `size` bytes, at most 8. */
uint64_t pt_little_endian(const uint8_t *bytes, size_t size);
