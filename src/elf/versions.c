/* DT_VERDEF and DT_VERNEED: chains of records, each giving the distance to the next. */
#include "tables.h"

enum {
    INDEX_MASK = 0x7fff,
    /* The tables do not state their size. This is enough for every possible index. */
    LARGEST_TABLE = 64 * (INDEX_MASK + 1),
};

static Elf_Data *table_at(const struct pt_elf_image *image, const GElf_Dyn *tag, Elf_Type type)
{
    uint64_t size = PT_MIN(pt_elf_mapped_size(image, tag->d_un.d_ptr), LARGEST_TABLE);
    return pt_elf_data_mapped(image, tag->d_un.d_ptr, size, type);
}

static bool is_record_offset(uint64_t offset)
{
    return offset < LARGEST_TABLE && offset % sizeof(GElf_Word) == 0;
}

static bool add(struct pt_elf_image *image, struct pt_elf_version version)
{
    version.index &= INDEX_MASK;
    pt_push(image->arena, &image->versions, version);
    return version.name && image->versions.count <= INDEX_MASK;
}

static bool read_definitions(struct pt_elf_image *image, Elf_Data *table)
{
    for (uint64_t offset = 0;;) {
        GElf_Verdef record;
        GElf_Verdaux first;
        if (!is_record_offset(offset) || !gelf_getverdef(table, (int)offset, &record) ||
            !is_record_offset(offset + record.vd_aux) ||
            !gelf_getverdaux(table, (int)(offset + record.vd_aux), &first))
            return false;
        struct pt_elf_version version = {
            .name = pt_elf_string_at(image, first.vda_name),
            .index = record.vd_ndx,
        };
        if (!(record.vd_flags & VER_FLG_BASE) && !add(image, version))
            return false;
        if (!record.vd_next)
            return true;
        offset += record.vd_next;
    }
}

static bool read_needs_of(struct pt_elf_image *image, Elf_Data *table, uint64_t offset,
                          const char *library)
{
    for (;;) {
        GElf_Vernaux record;
        if (!library || !is_record_offset(offset) || !gelf_getvernaux(table, (int)offset, &record))
            return false;
        struct pt_elf_version version = {
            .name = pt_elf_string_at(image, record.vna_name),
            .library = library,
            .index = record.vna_other,
            .weak = record.vna_flags & VER_FLG_WEAK,
        };
        if (!add(image, version))
            return false;
        if (!record.vna_next)
            return true;
        offset += record.vna_next;
    }
}

static bool read_needs(struct pt_elf_image *image, Elf_Data *table)
{
    for (uint64_t offset = 0;;) {
        GElf_Verneed record;
        if (!is_record_offset(offset) || !gelf_getverneed(table, (int)offset, &record) ||
            !read_needs_of(image, table, offset + record.vn_aux,
                           pt_elf_string_at(image, record.vn_file)))
            return false;
        if (!record.vn_next)
            return true;
        offset += record.vn_next;
    }
}

bool pt_elf_load_versions(struct pt_elf_image *image)
{
    const GElf_Dyn *defined = pt_elf_tag(image, DT_VERDEF), *needed = pt_elf_tag(image, DT_VERNEED);
    if ((defined && !read_definitions(image, table_at(image, defined, ELF_T_VDEF))) ||
        (needed && !read_needs(image, table_at(image, needed, ELF_T_VNEED))))
        return pt_elf_image_fail(image, "its version tables are damaged");
    pt_each(version, &image->versions) {
        while (image->version_by_index.count <= version->index)
            pt_push(image->arena, &image->version_by_index, NULL);
        image->version_by_index.items[version->index] = version;
    }
    return true;
}
