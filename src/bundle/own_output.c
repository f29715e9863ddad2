#include "ptpack/bundle/own_output.h"

#include <archive.h>
#include <archive_entry.h>
#include <elf.h>
#include <string.h>

#include "ptpack/bundle/recognize.h"
#include "ptpack/bundle/trailer.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "squashfs_reader.h"

#define LARGEST_UNPACKER (128 * PT_MIB)

enum {
    HEAD_SIZE = 512,
    TAR_MAGIC_AT = 257,
    DEEPEST_ARCROOT = 64,
};

static bool starts_as_archive(const char head[HEAD_SIZE])
{
    return pt_compression_name(head, HEAD_SIZE) || memcmp(head, "PK\3\4", strlen("PK\3\4")) == 0 ||
           memcmp(head + TAR_MAGIC_AT, "ustar", strlen("ustar")) == 0;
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

static const struct pt_squashfs_entry *find_entry(const pt_squashfs_entries *entries,
                                                  const char *path)
{
    pt_each(entry, entries)
        if (pt_equal(entry->name, pt_path_name(path)))
            return entry;
    return NULL;
}

/*
 * An image of ours holds an env and nothing else, below --arcroot if that was given. One that a
 * user made of an unpacked env has a state as well.
 */
static bool is_our_image(int fd)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_squashfs_entries entries = pt_squashfs_list(arena, fd, NULL);
    for (int depth = 0; entries.count == 1 && depth < DEEPEST_ARCROOT; depth++)
        entries = pt_squashfs_list(arena, fd, entries.items);
    const struct pt_squashfs_entry *metadata = find_entry(&entries, PT_META_FOLDER);
    if (!metadata)
        return false;
    entries = pt_squashfs_list(arena, fd, metadata);
    return find_entry(&entries, PT_HEADER_PATH) && !find_entry(&entries, PT_STATE_PATH);
}

bool pt_recognize_output(int fd, uint64_t size, bool *is_output, struct pt_error *err)
{
    char head[HEAD_SIZE];
    *is_output = false;
    if (size < sizeof head)
        return true;
    if (!pt_read_at(fd, head, sizeof head, 0, err))
        return false;
    if (memcmp(head, "hsqs", strlen("hsqs")) == 0) {
        *is_output = is_our_image(fd);
        return true;
    }
    uint8_t trailer[PT_TRAILER_SIZE];
    if (!pt_read_at(fd, trailer, sizeof trailer, size - sizeof trailer, err))
        return false;
    *is_output =
        pt_trailer_has_magic(trailer) || (starts_as_archive(head) && starts_with_header(fd));
    return true;
}

bool pt_recognize_unpacker(int fd, uint64_t size, bool *is_unpacker, struct pt_error *err)
{
    /* The first line of its --help, which every version has. */
    static const char purpose[] = "Make a bundle from ptpack work at any path on this machine.";
    *is_unpacker = false;
    if (size < PT_TRAILER_SIZE || size > LARGEST_UNPACKER)
        return true;
    pt_auto(heap) char *bytes = pt_malloc(size);
    if (!pt_read_at(fd, bytes, size, 0, err))
        return false;
    *is_unpacker = memcmp(bytes, ELFMAG, SELFMAG) == 0 &&
                   memmem(bytes, size, purpose, sizeof purpose) &&
                   !pt_trailer_has_magic((const uint8_t *)bytes + size - PT_TRAILER_SIZE);
    return true;
}
