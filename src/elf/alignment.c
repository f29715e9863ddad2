/*
 * patchelf 0.18.0 gives a new segment the largest alignment in the file, often 2 MiB, but places it
 * at a multiple of the page size only. glibc up to 2.34 refuses such a file. The segment holds the
 * loader's tables, for which a page is enough.
 */
#include "alignment.h"

#include <endian.h>
#include <fcntl.h>
#include <stddef.h>

#include "ptpack/util/file.h"

/* The largest page that a kernel for the file's machine may use. */
static uint64_t largest_page(const struct pt_elf_image *image)
{
    return image->header.e_machine == EM_X86_64 ? 4096 : 65536;
}

static bool has_load_at(const struct pt_elf_image *image, uint64_t address)
{
    pt_each(segment, &image->segments) {
        if (segment->p_type == PT_LOAD && segment->p_vaddr == address)
            return true;
    }
    return false;
}

static bool is_64_bit_little_endian(const struct pt_elf_image *image)
{
    return image->header.e_ident[EI_CLASS] == ELFCLASS64 &&
           image->header.e_ident[EI_DATA] == ELFDATA2LSB;
}

bool pt_elf_mend_alignment(const struct pt_elf_image *original, const char *copy,
                           struct pt_error *err)
{
    pt_auto(fd) int fd = open(copy, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return pt_fail_errno(err, "opening %s", copy);
    pt_auto(elf_image) struct pt_elf_image *image = pt_elf_image_open(fd);
    if (!image || image->defect || !is_64_bit_little_endian(image))
        return true;

    uint64_t page = largest_page(image);
    uint64_t field = htole64(page);
    for (size_t i = 0; i < image->segments.count; i++) {
        const GElf_Phdr *segment = &image->segments.items[i];
        /* Also one that is aligned by chance: patchelf's next run would extend it wrongly. */
        if (segment->p_type != PT_LOAD || segment->p_align <= page ||
            has_load_at(original, segment->p_vaddr))
            continue;
        uint64_t header = image->header.e_phoff + i * sizeof(Elf64_Phdr);
        if (!pt_write_at(fd, &field, sizeof field, header + offsetof(Elf64_Phdr, p_align), err))
            return pt_wrap(err, "writing %s", copy);
    }
    return pt_close(&fd, err);
}
