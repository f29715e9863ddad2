#include "ptpack/relocate/bytecode.h"

#include <endian.h>
#include <string.h>

#include "ptpack/util/path.h"

enum {
    LARGEST_FLAGS = 3,
};

const char *pt_bytecode_source(struct pt_arena *arena, const char *path)
{
    if (!pt_ends_with(path, ".pyc"))
        return NULL;
    const char *folder = pt_path_parent(arena, path), *name = pt_path_name(path);
    /* Python 2 keeps it beside the source. */
    if (!pt_equal(pt_path_name(folder), "__pycache__"))
        return pt_memdup(arena, path, strlen(path) - 1);
    const char *tag = strstr(name, ".cpython-");
    size_t stem_size = tag ? (size_t)(tag - name) : strcspn(name, ".");
    return pt_path_join(arena, pt_path_parent(arena, folder),
                        pt_format(arena, "%.*s.py", (int)stem_size, name));
}

static uint32_t word_at(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

size_t pt_bytecode_time_offset(const char header[PT_BYTECODE_HEADER_SIZE])
{
    if (header[2] != '\r' || header[3] != '\n')
        return 0;
    /* The second word is the time before Python 3.7, and flags since (PEP 552). */
    uint32_t second = word_at(header + 4);
    if (second > LARGEST_FLAGS)
        return 4;
    return second == 0 ? 8 : 0;
}

bool pt_bytecode_has_time(const char header[PT_BYTECODE_HEADER_SIZE], int64_t mtime)
{
    size_t offset = pt_bytecode_time_offset(header);
    return offset && word_at(header + offset) == (uint32_t)mtime;
}

bool pt_bytecode_retime(char header[PT_BYTECODE_HEADER_SIZE], int64_t from, int64_t to)
{
    if (!pt_bytecode_has_time(header, from))
        return false;
    uint32_t word = htole32((uint32_t)to);
    memcpy(header + pt_bytecode_time_offset(header), &word, sizeof word);
    return true;
}
