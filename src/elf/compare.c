#include "compare.h"

#include <string.h>

#include "ptpack/elf/symbols.h"

enum {
    SMALLEST_PAGE = 4096,
    SMALLEST_PAYLOAD = 4096, /* less is some tool's leftover, or a signature */
};

static uint64_t offset_in(const GElf_Phdr *load, uint64_t address)
{
    return load->p_offset + (address - load->p_vaddr);
}

/* The bytes that the loader sees there with these rights, or NULL. They may span segments. */
static const char *mapped(const struct pt_elf_image *image, uint64_t address, uint64_t size,
                          uint32_t rights)
{
    const GElf_Phdr *first = pt_elf_load_at(image, address);
    for (uint64_t at = address; first && at - address < size;) {
        const GElf_Phdr *load = pt_elf_load_at(image, at);
        if (!load || (rights & ~load->p_flags) || offset_in(load, at) != offset_in(first, at))
            return NULL;
        at = load->p_vaddr + load->p_filesz;
    }
    return first ? image->bytes + offset_in(first, address) : NULL;
}

static bool has_load(const struct pt_elf_image *image, const GElf_Phdr *like)
{
    pt_each(load, &image->segments) {
        if (load->p_type == PT_LOAD && load->p_vaddr == like->p_vaddr &&
            load->p_memsz == like->p_memsz)
            return true;
    }
    return false;
}

/* Whether mapping `next` takes away bytes or rights that `previous` gave. */
static bool clobbers(const GElf_Phdr *previous, const GElf_Phdr *next)
{
    uint64_t page = PT_MAX(PT_MIN(previous->p_align, next->p_align), (uint64_t)SMALLEST_PAGE);
    uint64_t end = previous->p_vaddr + previous->p_memsz;
    if (end <= next->p_vaddr - next->p_vaddr % page)
        return false;
    return next->p_vaddr < end || previous->p_memsz > previous->p_filesz ||
           offset_in(previous, next->p_vaddr) != next->p_offset ||
           (previous->p_flags & ~next->p_flags);
}

static bool check_loads(const struct pt_elf_image *original, const struct pt_elf_image *copy,
                        struct pt_error *err)
{
    const GElf_Phdr *previous = NULL;
    pt_each(load, &copy->segments) {
        if (load->p_type != PT_LOAD)
            continue;
        /* glibc up to 2.34 insists on p_align, where later ones are content with a page. */
        if (load->p_align > 1 && (load->p_vaddr - load->p_offset) % load->p_align != 0)
            return pt_fail(err, PT_FAILED, "a PT_LOAD segment is misaligned");
        if (previous && clobbers(previous, load) &&
            !(has_load(original, previous) && has_load(original, load)))
            return pt_fail(err, PT_FAILED, "two PT_LOAD segments overlap");
        previous = load;
    }
    return true;
}

static bool is_mapped(const struct pt_elf_image *image, const GElf_Phdr *segment)
{
    uint32_t rights = segment->p_type == PT_DYNAMIC ? segment->p_flags & PF_W : 0;
    const char *bytes = mapped(image, segment->p_vaddr, segment->p_filesz, rights);
    return bytes && (uint64_t)(bytes - image->bytes) == segment->p_offset;
}

/* Before 5.18, Linux looks for a program's headers at e_phoff past the start of its image. */
static bool old_kernels_find_headers(const struct pt_elf_image *image)
{
    const GElf_Phdr *first = pt_elf_segment(image, PT_LOAD);
    const GElf_Phdr *headers = pt_elf_segment(image, PT_PHDR);
    if (!pt_elf_segment(image, PT_INTERP) || !headers)
        return true;
    return first && offset_in(first, headers->p_vaddr) == image->header.e_phoff;
}

static bool check_other_segments(const struct pt_elf_image *original,
                                 const struct pt_elf_image *copy, struct pt_error *err)
{
    static const struct {
        const char *name;
        uint32_t type;
        bool may_move;
    } kinds[] = {
        { "PT_PHDR", PT_PHDR, true },
        { "PT_INTERP", PT_INTERP, true },
        { "PT_DYNAMIC", PT_DYNAMIC, true },
        { "PT_TLS", PT_TLS, false },
        { "PT_GNU_EH_FRAME", PT_GNU_EH_FRAME, false },
        { "PT_GNU_STACK", PT_GNU_STACK, false },
    };
    for (size_t i = 0; i < PT_COUNT(kinds); i++) {
        const GElf_Phdr *was = pt_elf_segment(original, kinds[i].type);
        const GElf_Phdr *now = pt_elf_segment(copy, kinds[i].type);
        if (!was)
            continue;
        bool is_kept = false;
        if (now && kinds[i].may_move)
            is_kept = is_mapped(copy, now);
        else if (now)
            is_kept = now->p_vaddr == was->p_vaddr && now->p_memsz == was->p_memsz &&
                      now->p_flags == was->p_flags;
        if (!is_kept)
            return pt_fail(err, PT_FAILED, "the %s segment is lost or misplaced", kinds[i].name);
    }
    if (!old_kernels_find_headers(copy) && old_kernels_find_headers(original))
        return pt_fail(err, PT_FAILED, "kernels before 5.18 would not find its program headers");
    return true;
}

/* The section's name, or NULL if the file does not load it. */
static const char *loaded_section(const struct pt_elf_image *image, Elf_Scn *section,
                                  GElf_Shdr *header)
{
    size_t names;
    if (!gelf_getshdr(section, header) || !(header->sh_flags & SHF_ALLOC) ||
        header->sh_type == SHT_NOBITS || header->sh_size == 0 ||
        elf_getshdrstrndx(image->elf, &names) != 0)
        return NULL;
    return elf_strptr(image->elf, names, header->sh_name);
}

/* Where the copy has what the original has at `address`: the loader's tables may move. */
static uint64_t new_address(const struct pt_elf_image *original, const struct pt_elf_image *copy,
                            uint64_t address)
{
    static const int64_t tables[] = { DT_HASH,   DT_GNU_HASH, DT_RELA,  DT_REL,
                                      DT_JMPREL, DT_VERSYM,   DT_VERDEF };
    for (size_t i = 0; i < PT_COUNT(tables); i++) {
        const GElf_Dyn *was = pt_elf_tag(original, tables[i]), *now = pt_elf_tag(copy, tables[i]);
        if (was && now && was->d_un.d_ptr == address)
            return now->d_un.d_ptr;
    }
    return address;
}

static bool is_rewritten(const char *name, uint32_t type)
{
    return type == SHT_DYNAMIC || type == SHT_STRTAB || type == SHT_DYNSYM || type == SHT_NOTE ||
           type == SHT_GNU_verneed || pt_equal(name, ".interp");
}

static bool check_sections(const struct pt_elf_image *original, const struct pt_elf_image *copy,
                           struct pt_error *err)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(original->elf, section));) {
        GElf_Shdr header;
        const char *name = loaded_section(original, section, &header);
        const char *was = name ? mapped(original, header.sh_addr, header.sh_size, 0) : NULL;
        if (!was || is_rewritten(name, header.sh_type))
            continue;
        uint32_t rights = ((header.sh_flags & SHF_WRITE) ? PF_W : 0) |
                          ((header.sh_flags & SHF_EXECINSTR) ? PF_X : 0);
        const char *now = mapped(copy, new_address(original, copy, header.sh_addr), header.sh_size,
                                 rights & pt_elf_load_at(original, header.sh_addr)->p_flags);
        if (!now || memcmp(was, now, header.sh_size) != 0)
            return pt_fail(err, PT_FAILED, "its section %s is damaged", name);
    }
    return true;
}

static bool same_symbol(const struct pt_elf_symbol *a, const struct pt_elf_symbol *b)
{
    return pt_equal(a->name, b->name) && a->is_import == b->is_import && a->is_weak == b->is_weak &&
           pt_equal(a->version ? a->version->name : NULL, b->version ? b->version->name : NULL);
}

static bool check_symbols(const struct pt_elf_image *original, const struct pt_elf_image *copy,
                          struct pt_error *err)
{
    for (size_t i = 0; i < original->symbol_count; i++) {
        struct pt_elf_symbol was, now;
        if (!pt_elf_symbol(original, i, &was))
            continue;
        if (!pt_elf_symbol(copy, i, &now) || !same_symbol(&was, &now))
            return pt_fail(err, PT_FAILED, "its symbol %s is lost", was.name);
    }
    return true;
}

/* Self-extracting programs and the like look for their payload at the end of their own file. */
static bool keeps_payload(const struct pt_elf_image *original, const struct pt_elf_image *copy)
{
    const GElf_Ehdr *header = &original->header;
    uint64_t end = header->e_shoff + (uint64_t)header->e_shnum * header->e_shentsize;
    pt_each(segment, &original->segments)
        end = PT_MAX(end, segment->p_offset + segment->p_filesz);
    GElf_Shdr section;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(original->elf, at));) {
        if (gelf_getshdr(at, &section) && section.sh_type != SHT_NOBITS)
            end = PT_MAX(end, section.sh_offset + section.sh_size);
    }
    while (end < original->size && original->bytes[end] == '\0')
        end++;
    if (end >= original->size || original->size - end < SMALLEST_PAYLOAD ||
        !pt_elf_segment(original, PT_INTERP))
        return true;
    size_t size = original->size - end;
    return copy->size >= size &&
           memcmp(original->bytes + end, copy->bytes + copy->size - size, size) == 0;
}

bool pt_elf_compare(const struct pt_elf_image *original, const struct pt_elf_image *copy,
                    struct pt_error *err)
{
    if (copy->defect)
        return pt_fail(err, PT_FAILED, "%s", copy->defect);
    if (copy->header.e_entry != original->header.e_entry ||
        copy->header.e_type != original->header.e_type)
        return pt_fail(err, PT_FAILED, "its type or entry point has changed");
    if (!keeps_payload(original, copy))
        return pt_fail(err, PT_FAILED, "the data appended to the program is no longer at its end");
    if (!check_loads(original, copy, err) || !check_other_segments(original, copy, err))
        return false;
    return check_sections(original, copy, err) && check_symbols(original, copy, err);
}
