#include "earlier_output.h"

#include <archive.h>
#include <archive_entry.h>
#include <elf.h>
#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "ptpack/bundle/trailer.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"

#define LARGEST_UNPACKER (128 * PT_MIB)

enum {
    HEAD_SIZE = 512,
    TAR_MAGIC_AT = 257,
    SQUASHFS_FOLDER_TABLE_AT = 72,
    SQUASHFS_BLOCK_SIZE = 8192,
};

static bool starts_as_archive(const char head[HEAD_SIZE])
{
    static const char *const magics[] = { "\x1f\x8b", "BZh", "\3757zXZ", "\x28\xb5\x2f\xfd",
                                          "PK\3\4" };
    for (size_t i = 0; i < PT_COUNT(magics); i++)
        if (memcmp(head, magics[i], strlen(magics[i])) == 0)
            return true;
    return memcmp(head + TAR_MAGIC_AT, "ustar", strlen("ustar")) == 0;
}

/* Every archive of ours starts with the header, below --arcroot if that was given. */
static bool starts_with_header(int fd)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip_streamable(archive);
    struct archive_entry *member;
    const char *path = NULL;
    if (archive_read_open_fd(archive, fd, 16 * 1024) == ARCHIVE_OK) {
        int result = archive_read_next_header(archive, &member);
        if (result == ARCHIVE_OK || result == ARCHIVE_WARN)
            path = archive_entry_pathname(member);
    }
    bool is_header =
        path && (pt_equal(path, PT_HEADER_PATH) || pt_ends_with(path, "/" PT_HEADER_PATH));
    archive_read_free(archive);
    return is_header;
}

/*
 * A SquashFS image keeps its folders' entries in a run of zlib blocks, each after its 16-bit size.
 * An entry ends in its type (1 for a folder), the length of its name less one, and that name.
 */
static bool image_has_metadata(int fd, uint64_t size, const char head[HEAD_SIZE], bool *found,
                               struct pt_error *err)
{
    static const char entry[] = "\1\0\6\0" PT_META_FOLDER;
    enum {
        ENTRY_SIZE = sizeof entry - 1,
        IS_STORED = 0x8000
    };
    uint8_t packed[SQUASHFS_BLOCK_SIZE], plain[ENTRY_SIZE + SQUASHFS_BLOCK_SIZE] = { 0 };
    uint64_t offset;
    memcpy(&offset, head + SQUASHFS_FOLDER_TABLE_AT, sizeof offset);
    offset = le64toh(offset);
    while (!*found && offset < size && size - offset > sizeof(uint16_t)) {
        uint16_t word;
        if (!pt_read_at(fd, &word, sizeof word, offset, err))
            return false;
        offset += sizeof word;
        size_t packed_size = le16toh(word) & (IS_STORED - 1);
        if (!packed_size || packed_size > sizeof packed || packed_size > size - offset)
            break;
        if (!pt_read_at(fd, packed, packed_size, offset, err))
            return false;
        offset += packed_size;
        uLongf plain_size = SQUASHFS_BLOCK_SIZE;
        if (le16toh(word) & IS_STORED) {
            plain_size = packed_size;
            memcpy(plain + ENTRY_SIZE, packed, packed_size);
        } else if (uncompress(plain + ENTRY_SIZE, &plain_size, packed, packed_size) != Z_OK) {
            break;
        }
        *found = memmem(plain, ENTRY_SIZE + plain_size, entry, ENTRY_SIZE) != NULL;
        memmove(plain, plain + plain_size, ENTRY_SIZE); /* an entry may span two blocks */
    }
    return true;
}

bool pt_recognise_output(int fd, uint64_t size, bool *is_output, struct pt_error *err)
{
    char head[HEAD_SIZE];
    *is_output = false;
    if (size < sizeof head)
        return true;
    if (!pt_read_at(fd, head, sizeof head, 0, err))
        return false;
    if (memcmp(head, "hsqs", strlen("hsqs")) == 0)
        return image_has_metadata(fd, size, head, is_output, err);
    uint8_t trailer[PT_TRAILER_SIZE];
    if (!pt_read_at(fd, trailer, sizeof trailer, size - sizeof trailer, err))
        return false;
    *is_output =
        pt_trailer_has_magic(trailer) || (starts_as_archive(head) && starts_with_header(fd));
    return true;
}

bool pt_recognise_unpacker(int fd, uint64_t size, bool *is_unpacker, struct pt_error *err)
{
    *is_unpacker = false;
    if (size < SELFMAG || size > LARGEST_UNPACKER)
        return true;
    pt_auto(heap) char *bytes = pt_malloc(size);
    if (!pt_read_at(fd, bytes, size, 0, err))
        return false;
    *is_unpacker = memcmp(bytes, ELFMAG, SELFMAG) == 0 &&
                   memmem(bytes, size, PT_HEADER_PATH, strlen(PT_HEADER_PATH));
    return true;
}
