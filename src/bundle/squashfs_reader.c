#include "squashfs_reader.h"

#include <string.h>
#include <zlib.h>

#include "ptpack/util/file.h"

enum {
    SUPERBLOCK_SIZE = 96,
    TOP_INODE_AT = 32,
    INODE_TABLE_AT = 64,
    FOLDER_TABLE_AT = 72,
    METADATA_BLOCK_SIZE = 8192,
    IS_STORED = 0x8000,
    BASIC_FOLDER = 1,
    EXTENDED_FOLDER = 8,
    RUN_HEADER_SIZE = 12,
    ENTRY_HEADER_SIZE = 8,
    /* A folder's stated size counts "." and "..", which are not stored. */
    DOTS_SIZE = 3,
};

/* Two blocks of a table, as an item may span them. Zeros follow what could be read. */
struct metadata {
    uint8_t bytes[2 * METADATA_BLOCK_SIZE];
};

static uint64_t number_at(const uint8_t *at, size_t size)
{
    uint64_t number = 0;
    while (size--)
        number = number << 8 | at[size];
    return number;
}

/* Each block follows its 16-bit size. */
static void read_metadata(int fd, uint64_t offset, struct metadata *metadata)
{
    memset(metadata, 0, sizeof *metadata);
    struct pt_error ignored;
    for (size_t done = 0; done < sizeof metadata->bytes; done += METADATA_BLOCK_SIZE) {
        uint8_t word[2], packed[METADATA_BLOCK_SIZE];
        if (!pt_read_at(fd, word, sizeof word, offset, &ignored))
            return;
        size_t size = number_at(word, sizeof word) & (IS_STORED - 1);
        if (size > sizeof packed || !pt_read_at(fd, packed, size, offset + sizeof word, &ignored))
            return;
        uLongf plain_size = METADATA_BLOCK_SIZE;
        if (number_at(word, sizeof word) & IS_STORED)
            memcpy(metadata->bytes + done, packed, size);
        else if (uncompress(metadata->bytes + done, &plain_size, packed, size) != Z_OK)
            return;
        offset += sizeof word + size;
    }
}

/* Entries come in runs, whose header has their count less one and the block of their inodes. */
static pt_squashfs_entries parse_entries(struct pt_arena *arena, const uint8_t *at, size_t size)
{
    pt_squashfs_entries entries = { 0 };
    const uint8_t *end = at + size;
    while (end - at >= RUN_HEADER_SIZE) {
        uint64_t count = number_at(at, 4) + 1, block = number_at(at + 4, 4);
        for (at += RUN_HEADER_SIZE; count; count--) {
            if (end - at < ENTRY_HEADER_SIZE)
                return entries;
            const uint8_t *name = at + ENTRY_HEADER_SIZE;
            size_t name_size = number_at(at + 6, 2) + 1;
            if (name_size > (size_t)(end - name))
                return entries;
            pt_push(arena, &entries,
                    (struct pt_squashfs_entry){ pt_memdup(arena, name, name_size), block,
                                                number_at(at, 2) });
            at = name + name_size;
        }
    }
    return entries;
}

pt_squashfs_entries pt_squashfs_list(struct pt_arena *arena, int fd,
                                     const struct pt_squashfs_entry *folder)
{
    const pt_squashfs_entries none = { 0 };
    uint8_t super[SUPERBLOCK_SIZE];
    struct pt_error ignored;
    if (!pt_read_at(fd, super, sizeof super, 0, &ignored))
        return none;
    const struct pt_squashfs_entry top = { "", number_at(super + TOP_INODE_AT + 2, 4),
                                           number_at(super + TOP_INODE_AT, 2) };
    if (!folder)
        folder = &top;
    if (folder->inode_offset >= METADATA_BLOCK_SIZE)
        return none;

    struct metadata metadata;
    read_metadata(fd, number_at(super + INODE_TABLE_AT, 8) + folder->inode_block, &metadata);
    const uint8_t *inode = metadata.bytes + folder->inode_offset;
    uint64_t type = number_at(inode, 2);
    bool is_basic = type == BASIC_FOLDER;
    uint64_t block = number_at(inode + (is_basic ? 16 : 24), 4);
    size_t size = is_basic ? number_at(inode + 24, 2) : number_at(inode + 20, 4);
    size_t offset = number_at(inode + (is_basic ? 26 : 34), 2);
    if ((!is_basic && type != EXTENDED_FOLDER) || size < DOTS_SIZE || offset >= METADATA_BLOCK_SIZE)
        return none;
    read_metadata(fd, number_at(super + FOLDER_TABLE_AT, 8) + block, &metadata);
    return parse_entries(arena, metadata.bytes + offset,
                         PT_MIN(size - DOTS_SIZE, METADATA_BLOCK_SIZE));
}
