#include "ptpack/bundle/recognize.h"

#include <string.h>
#include <zstd.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/text.h"

enum {
    TAR_BLOCK = 512,
    /* Reaches past any header that we write, to the list's member. */
    PLAIN_PEEK_SIZE = 32 * TAR_BLOCK,
};

#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"

static bool starts_with(const char *bytes, size_t size, const char *start)
{
    return size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

static bool could_start_with(const char *bytes, size_t size, const char *start)
{
    return memcmp(bytes, start, PT_MIN(size, strlen(start))) == 0;
}

static bool hint_at_original(struct pt_error *err)
{
    return pt_hint(err, "Bring the bundle as ptpack wrote it. Or open this with tar, unchecked, "
                        "and run .ptpack/ptunpack relocate on its folder.");
}

const char *pt_compression_name(const void *bytes, size_t size)
{
    static const struct {
        const char *magic;
        const char *name;
    } kinds[] = {
        { "\x1f\x8b", "gzip" },        { "\xfd\x37zXZ", "xz" }, { "BZh", "bzip2" },
        { "\x04\x22\x4d\x18", "lz4" }, { "LZIP", "lzip" },      { ZSTD_MAGIC, "zstd" },
    };
    for (size_t i = 0; i < PT_COUNT(kinds); i++)
        if (starts_with(bytes, size, kinds[i].magic))
            return kinds[i].name;
    return NULL;
}

/* An export starts with the same members as a bundle, so the two cannot be told apart here. */
static bool fail_not_zstd(const char *bytes, size_t size, struct pt_error *err)
{
    const char *kind =
        starts_with(bytes, size, PT_HEADER_PATH) ? "plain tar" : pt_compression_name(bytes, size);
    if (kind && !pt_equal(kind, "zstd")) {
        pt_error_set(err, PT_DAMAGED,
                     "not a ptpack bundle: it is %s, as an export or a recompressed bundle is",
                     kind);
        return hint_at_original(err);
    }
    pt_error_set(err, PT_DAMAGED, "not a ptpack bundle");
    return pt_hint(err, "An export (tar.gz, zip, squashfs) is opened with its own tool.");
}

/* pzstd starts with a skippable frame. */
static size_t skippable_size(const char *bytes, size_t size)
{
    if (!starts_with(bytes, size, "\x50\x2a\x4d\x18"))
        return 0;
    size_t frame_size = ZSTD_findFrameCompressedSize(bytes, size);
    return ZSTD_isError(frame_size) || frame_size == size ? 0 : frame_size;
}

/* Decodes what it can of the first frame, and returns the number of bytes. */
static size_t peek(const char *bytes, size_t size, void *plain, size_t capacity)
{
    ZSTD_inBuffer in = { .src = bytes, .size = size };
    ZSTD_outBuffer out = { .dst = plain, .size = capacity };
    ZSTD_DCtx *context = pt_allocated(ZSTD_createDCtx());
    ZSTD_decompressStream(context, &out, &in);
    ZSTD_freeDCtx(context);
    return out.pos;
}

/* A bundle's first frame states its size, and holds the header alone. */
static bool is_header_frame(const char *bytes, size_t size, const char *plain, size_t plain_size)
{
    unsigned long long stated = ZSTD_getFrameContentSize(bytes, size);
    if (stated == ZSTD_CONTENTSIZE_ERROR)
        return true; /* cut short, or damaged */
    if (stated == ZSTD_CONTENTSIZE_UNKNOWN)
        return false;
    for (size_t at = TAR_BLOCK; at < plain_size; at += TAR_BLOCK)
        if (starts_with(plain + at, plain_size - at, PT_LIST_PATH))
            return false;
    return plain_size > 0 || stated <= PT_HEADER_LIMIT + TAR_BLOCK;
}

bool pt_check_bundle_start(const void *bytes, size_t size, struct pt_error *err)
{
    size_t skipped = skippable_size(bytes, size);
    const char *frame = (const char *)bytes + skipped;
    size -= skipped;
    if (!could_start_with(frame, size, ZSTD_MAGIC))
        return fail_not_zstd(frame, size, err);

    char plain[PLAIN_PEEK_SIZE];
    size_t plain_size = peek(frame, size, plain, sizeof plain);
    if (starts_with(plain, plain_size, ZSTD_MAGIC)) {
        pt_error_set(err, PT_DAMAGED, "recompressed: it has a second layer of zstd");
        return pt_hint(err, "Take that off on the laptop, with zstd -d.");
    }
    /* A tar header starts with the member's name. */
    if (!could_start_with(plain, plain_size, PT_HEADER_PATH))
        return fail_not_zstd(frame, size, err);
    if (!skipped && is_header_frame(frame, size, plain, plain_size))
        return true;
    pt_error_set(err, PT_DAMAGED,
                 "recompressed: its frames are not those that its checksums are for");
    return hint_at_original(err);
}
