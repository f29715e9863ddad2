#include "ptpack/elf/symbols.h"

#include <string.h>

enum {
    VERSION_HIDDEN = 0x8000,
};

bool pt_elf_symbol(const struct pt_elf_image *image, size_t index, struct pt_elf_symbol *symbol)
{
    GElf_Sym raw;
    if (index >= image->symbol_count || !gelf_getsym(image->symbols, (int)index, &raw) ||
        GELF_ST_BIND(raw.st_info) == STB_LOCAL || !raw.st_name ||
        raw.st_name >= image->strings_size)
        return false;
    unsigned entry = image->symbol_versions ? image->symbol_versions[index] : 0;
    size_t number = entry & ~(unsigned)VERSION_HIDDEN;
    const struct pt_elf_version *version =
        number < image->version_by_index.count ? image->version_by_index.items[number] : NULL;
    *symbol = (struct pt_elf_symbol){
        .name = image->strings + raw.st_name,
        .version = version,
        /* A program defines its copy of a library's variable under that library's version. */
        .is_import = raw.st_shndx == SHN_UNDEF || (version && version->library),
        .is_weak = GELF_ST_BIND(raw.st_info) == STB_WEAK,
        .is_default = !(entry & VERSION_HIDDEN),
    };
    return true;
}

struct pt_elf_query pt_elf_query_for(const char *name, const char *version)
{
    return (struct pt_elf_query){ name, version, (uint32_t)elf_gnu_hash(name) };
}

/* A Bloom filter: each defined name sets two bits of one word. */
static bool passes_filter(const struct pt_elf_hash *hash, uint32_t value)
{
    if (!hash->filter)
        return true;
    uint64_t word = hash->filter[value / 64 & (hash->filter_count - 1)];
    uint64_t first_bit = UINT64_C(1) << (value % 64);
    uint64_t second_bit = UINT64_C(1) << ((value >> hash->filter_shift) % 64);
    return (word & first_bit) && (word & second_bit);
}

static size_t first_in_chain(const struct pt_elf_hash *hash, const struct pt_elf_query *query)
{
    if (!hash->chains || !hash->bucket_count || !passes_filter(hash, query->hash))
        return 0;
    return hash->buckets[(hash->is_gnu ? query->hash : elf_hash(query->name)) % hash->bucket_count];
}

static size_t next_in_chain(const struct pt_elf_hash *hash, size_t index)
{
    if (!hash->is_gnu)
        return hash->chains[index];
    return hash->chains[index - hash->first] & 1 ? 0 : index + 1;
}

static bool binds_to(const struct pt_elf_image *image, size_t index,
                     const struct pt_elf_query *query, struct pt_elf_symbol *symbol)
{
    const struct pt_elf_hash *hash = &image->hash;
    /* A GNU chain holds each symbol's hash, but for the lowest bit, which marks the chain's end. */
    if (hash->is_gnu && (hash->chains[index - hash->first] | 1) != (query->hash | 1))
        return false;
    if (!pt_elf_symbol(image, index, symbol) || symbol->is_import ||
        strcmp(symbol->name, query->name) != 0)
        return false;
    return !query->version || !symbol->version || pt_equal(symbol->version->name, query->version);
}

bool pt_elf_defines(const struct pt_elf_image *image, const struct pt_elf_query *query,
                    const char **oldest)
{
    const struct pt_elf_version *first = NULL;
    bool found = false;
    size_t index = image->defect ? 0 : first_in_chain(&image->hash, query);
    /* Counting the steps ends a chain that a damaged table has made a ring. */
    for (size_t steps = image->symbol_count;
         steps && index && index >= image->hash.first && index < image->symbol_count; steps--) {
        struct pt_elf_symbol symbol;
        if (binds_to(image, index, query, &symbol)) {
            if (!oldest)
                return true;
            /* Version scripts list their versions from old to new. */
            if (!found || !symbol.version || (first && symbol.version->index < first->index))
                first = symbol.version;
            found = true;
        }
        index = next_in_chain(&image->hash, index);
    }
    if (oldest)
        *oldest = first ? first->name : NULL;
    return found;
}
