#include "ptpack/elf/fatbin.h"

#include <gelf.h>
#include <sys/stat.h>

#include "fatbin_parsers.h"
#include "ptpack/elf/image.h"

static void read_section(struct pt_arena *arena, const struct pt_span *file, const char *name,
                         const GElf_Shdr *header, struct pt_gpu_code *code)
{
    bool is_cuda = pt_equal(name, ".nv_fatbin");
    if (!is_cuda && !pt_equal(name, ".hip_fatbin"))
        return;
    struct pt_span section;
    if (header->sh_type == SHT_NOBITS ||
        !pt_span_part(file, header->sh_offset, header->sh_size, &section))
        code->unread = "its section of GPU code does not lie in the file";
    else if (is_cuda)
        pt_fatbin_parse_cuda(arena, &section, code);
    else
        pt_fatbin_parse_hip(arena, &section, code);
}

void pt_fatbin_read(struct pt_arena *arena, int fd, struct pt_gpu_code *code)
{
    pt_libelf_start();
    /* Not mapped: a page fault for each header would cost more than reading it. */
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    struct stat status;
    size_t names;
    if (fstat(fd, &status) == 0 && elf_getshdrstrndx(elf, &names) == 0) {
        const struct pt_span file = { .fd = fd, .size = (uint64_t)status.st_size };
        GElf_Shdr header;
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
            if (gelf_getshdr(section, &header))
                read_section(arena, &file, elf_strptr(elf, names, header.sh_name), &header, code);
    }
    elf_end(elf);
}
