#include "compressed.h"

#include <string.h>
#include <strings.h>
#define ZLIB_CONST
#include <zlib.h>

#include "ptpack/bundle/recognize.h"
#include "ptpack/util/file.h"
#include "scanner.h"

/* Larger ones are data sets, and would slow a pack down. */
#define LARGEST_GZIP (4 * PT_MIB)

enum {
    ZLIB_OR_GZIP = MAX_WBITS + 32,
    INPUT_SIZE = 32 * 1024,
    /* In a database, each object's zlib stream follows its plain size. */
    DATABASE_HEADER_SIZE = 4,
};

struct inflation {
    const struct pt_file_search *search;
    struct pt_scanner scanner;
    z_stream stream;
    uint64_t read_offset;
    uint8_t input[INPUT_SIZE];
};

static void pt_inflation_drop(struct inflation *inflation)
{
    inflateEnd(&inflation->stream);
    pt_scanner_drop(&inflation->scanner);
}

static uint64_t position(const struct inflation *inflation)
{
    return inflation->read_offset - inflation->stream.avail_in;
}

static void skip(struct inflation *inflation, unsigned size)
{
    unsigned buffered = PT_MIN(size, inflation->stream.avail_in);
    if (buffered)
        inflation->stream.next_in += buffered;
    inflation->stream.avail_in -= buffered;
    inflation->read_offset += size - buffered;
}

static bool refill(struct inflation *inflation, struct pt_error *err)
{
    const struct pt_file_search *search = inflation->search;
    if (inflation->stream.avail_in || inflation->read_offset >= search->size)
        return true;
    size_t size = PT_MIN(search->size - inflation->read_offset, INPUT_SIZE);
    if (!pt_read_at(search->fd, inflation->input, size, inflation->read_offset, err))
        return false;
    inflation->read_offset += size;
    inflation->stream.next_in = inflation->input;
    inflation->stream.avail_in = (unsigned)size;
    return true;
}

/* Searches one stream after the other, each behind `header_size` bytes, while they are sound. */
static bool search_streams(struct inflation *inflation, unsigned header_size, bool *is_unread,
                           struct pt_error *err)
{
    z_stream *stream = &inflation->stream;
    struct pt_scanner *scanner = &inflation->scanner;
    *is_unread = inflateInit2(stream, ZLIB_OR_GZIP) != Z_OK;
    while (!*is_unread && !scanner->is_stopped && position(inflation) < inflation->search->size) {
        skip(inflation, header_size);
        int status = inflateReset(stream);
        while (status == Z_OK && !scanner->is_stopped) {
            if (!refill(inflation, err))
                return false;
            stream->next_out = (uint8_t *)pt_scanner_reserve(scanner, PT_SCANNER_CHUNK);
            stream->avail_out = PT_SCANNER_CHUNK;
            status = inflate(stream, Z_NO_FLUSH);
            pt_scanner_advance(scanner, PT_SCANNER_CHUNK - stream->avail_out, false);
        }
        *is_unread = status != Z_OK && status != Z_STREAM_END;
    }
    pt_scanner_advance(scanner, 0, true);
    return true;
}

static bool is_r_data(const char *extension)
{
    static const char *const extensions[] = { ".rds", ".rdx", ".rda", ".rdata" };
    for (size_t i = 0; i < PT_COUNT(extensions); i++)
        if (strcasecmp(extension, extensions[i]) == 0)
            return true;
    return false;
}

/* What R writes with compress = FALSE starts with its format's letter and a newline. */
static bool is_uncompressed(const char *head)
{
    if (pt_starts_with(head, "RD"))
        return true;
    return *head && strchr("XAB", *head) && head[1] == '\n';
}

bool pt_search_compressed(const struct pt_file_search *search, const char *path, pt_hit_fn *visit,
                          void *context, bool *is_unread, struct pt_error *err)
{
    *is_unread = false;
    if (!search->has_nul)
        return true;
    const char *extension = strrchr(path, '.') ?: "";
    bool is_database = pt_equal(extension, ".rdb");
    bool is_r = is_database || is_r_data(extension);
    if (!is_r && search->size > LARGEST_GZIP)
        return true;
    char head[3] = { 0 };
    if (!pt_read_at(search->fd, head, PT_MIN(search->size, sizeof head - 1), 0, err))
        return false;
    if (is_r ? is_uncompressed(head) : !pt_equal(pt_compression_name(head, strlen(head)), "gzip"))
        return true;
    pt_auto(inflation) struct inflation inflation = {
        .search = search, .scanner = { search->matcher, visit, .context = context }
    };
    if (!search_streams(&inflation, is_database ? DATABASE_HEADER_SIZE : 0, is_unread, err))
        return false;
    *is_unread = *is_unread && is_r;
    return true;
}
