#include "ptpack/elf/image.h"

bool pt_elf_image_fail(struct pt_elf_image *image, const char *defect)
{
    if (!image->defect)
        image->defect = defect;
    return false;
}

const GElf_Phdr *pt_elf_segment(const struct pt_elf_image *image, uint32_t type)
{
    pt_each(segment, &image->segments)
        if (segment->p_type == type)
            return segment;
    return NULL;
}

const GElf_Dyn *pt_elf_tag(const struct pt_elf_image *image, int64_t type)
{
    for (size_t i = image->tags.count; i-- > 0;)
        if (image->tags.items[i].d_tag == type)
            return &image->tags.items[i];
    return NULL;
}

bool pt_elf_lies_in_file(const struct pt_elf_image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset;
}

Elf_Data *pt_elf_data_at(const struct pt_elf_image *image, uint64_t offset, uint64_t size,
                         Elf_Type type)
{
    if (size == 0 || !pt_elf_lies_in_file(image, offset, size))
        return NULL;
    return elf_getdata_rawchunk(image->elf, (int64_t)offset, size, type);
}

const GElf_Phdr *pt_elf_load_at(const struct pt_elf_image *image, uint64_t address)
{
    pt_each(segment, &image->segments)
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
            address - segment->p_vaddr < segment->p_filesz)
            return segment;
    return NULL;
}

uint64_t pt_elf_mapped_size(const struct pt_elf_image *image, uint64_t address)
{
    const GElf_Phdr *segment = pt_elf_load_at(image, address);
    return segment ? segment->p_filesz - (address - segment->p_vaddr) : 0;
}

Elf_Data *pt_elf_data_mapped(const struct pt_elf_image *image, uint64_t address, uint64_t size,
                             Elf_Type type)
{
    /* patchelf can leave a table lying across two adjacent segments, so only its start counts. */
    const GElf_Phdr *segment = pt_elf_load_at(image, address);
    if (!segment)
        return NULL;
    return pt_elf_data_at(image, segment->p_offset + (address - segment->p_vaddr), size, type);
}

const char *pt_elf_string_at(struct pt_elf_image *image, uint64_t offset)
{
    if (offset < image->strings_size)
        return image->strings + offset;
    pt_elf_image_fail(image, "a name lies outside its string table");
    return NULL;
}
