#include "ptpack/system/loader_cache.h"

#include <string.h>

static const char old_magic[] = "ld.so-1.7.0";
static const char new_magic[] = "glibc-ld.so.cache1.1";

enum {
    OLD_COUNT_AT = 12,
    OLD_HEADER_SIZE = 16,
    OLD_ENTRY_SIZE = 12,
    NEW_COUNT_AT = 20,
    NEW_HEADER_SIZE = 48,
};

/* The old format has only the first three fields. */
struct entry {
    uint32_t flags;
    uint32_t name;
    uint32_t path;
    uint32_t kernel;
    uint64_t cpu_features;
};

struct layout {
    const char *bytes;
    size_t size;
    size_t entries_at;
    size_t entry_size;
    size_t count;
    size_t strings_at;
};

static bool is_for_arch(uint32_t flags, const char *arch)
{
    static const struct {
        const char *arch;
        uint32_t flags;
    } kinds[] = { { "x86_64", 0x0303 }, { "aarch64", 0x0a03 }, { "ppc64le", 0x0503 } };
    for (size_t i = 0; i < PT_COUNT(kinds); i++)
        if (pt_equal(kinds[i].arch, arch))
            return flags == kinds[i].flags;
    return true;
}

static bool has_header(const struct layout *cache, size_t at, const char *magic, size_t size)
{
    return at <= cache->size && cache->size - at >= size &&
           memcmp(cache->bytes + at, magic, strlen(magic)) == 0;
}

static size_t count_at(const struct layout *cache, size_t at)
{
    uint32_t count;
    memcpy(&count, cache->bytes + at, sizeof count);
    return count;
}

static struct layout find_entries(const char *bytes, size_t size)
{
    struct layout cache = { .bytes = bytes, .size = size };
    if (has_header(&cache, 0, old_magic, OLD_HEADER_SIZE)) {
        cache.entries_at = OLD_HEADER_SIZE;
        cache.entry_size = OLD_ENTRY_SIZE;
        cache.count = count_at(&cache, OLD_COUNT_AT);
        cache.strings_at = OLD_HEADER_SIZE + cache.count * OLD_ENTRY_SIZE;
    }
    size_t at = (cache.strings_at + 7) / 8 * 8;
    if (has_header(&cache, at, new_magic, NEW_HEADER_SIZE)) {
        cache.entries_at = at + NEW_HEADER_SIZE;
        cache.entry_size = sizeof(struct entry);
        cache.count = count_at(&cache, at + NEW_COUNT_AT);
        cache.strings_at = at;
    }
    if (cache.count && cache.count > (size - cache.entries_at) / cache.entry_size)
        cache.count = 0;
    return cache;
}

static const char *string_at(struct pt_arena *arena, const struct layout *cache, uint32_t offset)
{
    size_t at = cache->strings_at + offset;
    if (at >= cache->size || !memchr(cache->bytes + at, '\0', PT_MIN(cache->size - at, 4096)))
        return NULL;
    return pt_strdup(arena, cache->bytes + at);
}

struct pt_loader_cache pt_loader_cache_parse(struct pt_arena *arena, const char *bytes, size_t size,
                                             const char *arch)
{
    const struct layout layout = find_entries(bytes, size);
    struct pt_loader_cache cache = { 0 };
    struct pt_table is_general = { 0 };
    for (size_t i = 0; i < layout.count; i++) {
        struct entry entry = { 0 };
        memcpy(&entry, bytes + layout.entries_at + i * layout.entry_size, layout.entry_size);
        const char *name = string_at(arena, &layout, entry.name);
        const char *path = string_at(arena, &layout, entry.path);
        if (!name || !path || !is_for_arch(entry.flags, arch) || pt_table_get(&is_general, name))
            continue;
        if (!pt_table_get(&cache.paths, name))
            pt_push(arena, &cache.names, name);
        pt_table_put(arena, &cache.paths, name, path);
        if (!entry.cpu_features)
            pt_table_put(arena, &is_general, name, name);
    }
    return cache;
}
