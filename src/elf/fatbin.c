#include "ptpack/elf/fatbin.h"

#include <errno.h>
#include <gelf.h>
#include <sys/stat.h>

#include "fatbin_parsers.h"
#include "ptpack/elf/image.h"

static void read_section(struct pt_arena *arena, const struct pt_span *file, const char *name,
                         const GElf_Shdr *header, struct pt_gpu_code *code,
                         struct pt_kpack_reference *kpack)
{
    bool is_cuda = pt_equal(name, ".nv_fatbin"), is_hip = pt_equal(name, ".hip_fatbin");
    bool is_reference = pt_equal(name, ".rocm_kpack_ref");
    if (!is_cuda && !is_hip && !is_reference)
        return;
    kpack->is_split |= is_reference || (is_hip && header->sh_type == SHT_NOBITS);
    struct pt_span section;
    if (header->sh_type == SHT_NOBITS ||
        !pt_span_part(file, header->sh_offset, header->sh_size, &section))
        code->unread = "its section of GPU code does not lie in the file";
    else if (is_cuda)
        pt_fatbin_parse_cuda(arena, &section, code);
    else if (is_hip)
        pt_fatbin_parse_hip(arena, &section, code);
    else
        kpack->archives = pt_fatbin_parse_kpack_reference(arena, &section);
}

/* When libelf fails, errno tells a failed read from a malformed file, which other rules report. */
static void read_sections(struct pt_arena *arena, const struct pt_span *file, Elf *elf,
                          struct pt_gpu_code *code, struct pt_kpack_reference *kpack)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0) {
        *file->errnum = errno;
        return;
    }
    for (Elf_Scn *section = NULL; !*file->errnum && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        errno = 0;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name)
            read_section(arena, file, name, &header, code, kpack);
        else
            *file->errnum = errno;
    }
}

bool pt_fatbin_read(struct pt_arena *arena, int fd, struct pt_gpu_code *code,
                    struct pt_kpack_reference *kpack, struct pt_error *err)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return pt_fail_errno(err, "reading its status");
    int errnum = 0;
    const struct pt_span file = { .fd = fd, .size = (uint64_t)status.st_size, .errnum = &errnum };
    pt_libelf_start();
    errno = 0;
    /* Not mapped: a page fault for each header would cost more than reading it. */
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    read_sections(arena, &file, elf, code, kpack);
    elf_end(elf);
    errno = errnum;
    return !errnum || pt_fail_errno(err, "reading its GPU code");
}
