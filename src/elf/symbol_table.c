/* Finding DT_SYMTAB, whose size only its hash table tells. */
#include "tables.h"

enum {
    WORD = sizeof(uint32_t),
};

static const void *array_at(const struct pt_elf_image *image, uint64_t address, uint64_t count,
                            Elf_Type type)
{
    uint64_t size = count * gelf_fsize(image->elf, type, 1, EV_CURRENT);
    const Elf_Data *data = pt_elf_data_mapped(image, address, size, type);
    return data ? data->d_buf : NULL;
}

/* The table does not count the symbols: they end with the chain of the last bucket in use. */
static bool load_gnu_chains(struct pt_elf_image *image, uint64_t address)
{
    struct pt_elf_hash *hash = &image->hash;
    uint32_t last = 0;
    for (uint32_t i = 0; i < hash->bucket_count; i++)
        last = PT_MAX(last, hash->buckets[i]);
    image->symbol_count = hash->first;
    if (last == 0 || last < hash->first)
        return last == 0;
    uint64_t max_words = pt_elf_mapped_size(image, address) / WORD;
    hash->chains = array_at(image, address, max_words, ELF_T_WORD);
    for (uint64_t i = last - hash->first; hash->chains && i < max_words; i++) {
        if (hash->chains[i] & 1) {
            image->symbol_count = hash->first + i + 1;
            return true;
        }
    }
    return false;
}

static bool load_gnu_hash(struct pt_elf_image *image, uint64_t address)
{
    const uint32_t *head = array_at(image, address, 4, ELF_T_WORD);
    if (!head || !head[0] || !head[2])
        return false;
    struct pt_elf_hash *hash = &image->hash;
    *hash = (struct pt_elf_hash){
        .is_gnu = true,
        .bucket_count = head[0],
        .first = head[1],
        .filter_count = head[2],
        .filter_shift = head[3] % 32,
    };
    address += 4 * WORD;
    if (gelf_getclass(image->elf) == ELFCLASS64)
        hash->filter = array_at(image, address, hash->filter_count, ELF_T_XWORD);
    address += gelf_fsize(image->elf, ELF_T_ADDR, hash->filter_count, EV_CURRENT);
    hash->buckets = array_at(image, address, hash->bucket_count, ELF_T_WORD);
    return hash->buckets && load_gnu_chains(image, address + (uint64_t)hash->bucket_count * WORD);
}

static bool load_classic_hash(struct pt_elf_image *image, uint64_t address)
{
    const uint32_t *head = array_at(image, address, 2, ELF_T_WORD);
    const uint32_t *words =
        head ? array_at(image, address, 2 + (uint64_t)head[0] + head[1], ELF_T_WORD) : NULL;
    if (!words)
        return false;
    image->hash = (struct pt_elf_hash){
        .bucket_count = words[0],
        .buckets = words + 2,
        .chains = words + 2 + words[0],
    };
    image->symbol_count = words[1];
    return true;
}

/* Where nothing is exported, GNU ld's hash table leaves out the imports; relocations name them. */
static void count_relocated(struct pt_elf_image *image, int64_t address_tag, int64_t size_tag)
{
    const GElf_Dyn *address = pt_elf_tag(image, address_tag), *size = pt_elf_tag(image, size_tag);
    if (!address || !size || gelf_getclass(image->elf) != ELFCLASS64)
        return;
    Elf_Data *data = pt_elf_data_mapped(image, address->d_un.d_ptr, size->d_un.d_val, ELF_T_RELA);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++)
        image->symbol_count = PT_MAX(image->symbol_count, GELF_R_SYM(relocation.r_info) + 1);
}

static bool load_hash(struct pt_elf_image *image)
{
    const GElf_Dyn *gnu = pt_elf_tag(image, DT_GNU_HASH), *classic = pt_elf_tag(image, DT_HASH);
    if (gnu) {
        if (!load_gnu_hash(image, gnu->d_un.d_ptr))
            return false;
    } else if (classic) {
        if (!load_classic_hash(image, classic->d_un.d_ptr))
            return false;
    }
    if (!image->hash.chains) {
        count_relocated(image, DT_RELA, DT_RELASZ);
        count_relocated(image, DT_JMPREL, DT_PLTRELSZ);
    }
    return true;
}

bool pt_elf_load_symbols(struct pt_elf_image *image)
{
    const GElf_Dyn *table = pt_elf_tag(image, DT_SYMTAB), *versions = pt_elf_tag(image, DT_VERSYM);
    if (!table)
        return true;
    if (!load_hash(image))
        return pt_elf_image_fail(image, "its symbol hash table is damaged");
    size_t count = image->symbol_count;
    image->symbols = pt_elf_data_mapped(
        image, table->d_un.d_ptr, gelf_fsize(image->elf, ELF_T_SYM, count, EV_CURRENT), ELF_T_SYM);
    if (versions)
        image->symbol_versions = array_at(image, versions->d_un.d_ptr, count, ELF_T_HALF);
    if (count && (!image->symbols || (versions && !image->symbol_versions)))
        return pt_elf_image_fail(image, "its symbol table lies outside its segments");
    return true;
}
