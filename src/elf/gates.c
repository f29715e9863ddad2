#include "gates.h"

#include <string.h>

enum {
    TAG_RELR = 36,
    PROPERTY_HEAD_SIZE = 2 * sizeof(uint32_t),
    PROPERTY_ALIGNMENT = 8,
    HIGHEST_CPU_LEVEL = 4,
};

static const uint32_t property_x86_isa_needed = 0xc0008002;

static void read_cpu_level(const char *properties, size_t size, struct pt_elf_gates *gates)
{
    struct {
        uint32_t type, size, value;
    } property;
    for (uint64_t at = 0; at + sizeof property <= size;) {
        memcpy(&property, properties + at, sizeof property);
        for (unsigned level = 1; level <= HIGHEST_CPU_LEVEL; level++)
            if (property.type == property_x86_isa_needed && (property.value & (1U << (level - 1))))
                gates->cpu_level = level;
        uint64_t padded = (uint64_t)property.size + PROPERTY_ALIGNMENT - 1;
        at += PROPERTY_HEAD_SIZE + padded - padded % PROPERTY_ALIGNMENT;
    }
}

static const char *read_minimum_kernel(struct pt_arena *arena, const char *note, size_t size)
{
    uint32_t words[4];
    if (size < sizeof words)
        return NULL;
    memcpy(words, note, sizeof words);
    if (words[0] != ELF_NOTE_OS_LINUX)
        return NULL;
    return pt_format(arena, "%u.%u.%u", words[1], words[2], words[3]);
}

static void read_notes(struct pt_arena *arena, const struct pt_elf_image *image,
                       const GElf_Phdr *segment, struct pt_elf_facts *facts)
{
    Elf_Data *data = pt_elf_data_at(image, segment->p_offset, segment->p_filesz,
                                    segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note;
    size_t at = 0, name, body;
    while (data && (at = gelf_getnote(data, at, &note, &name, &body))) {
        const char *bytes = data->d_buf;
        if (note.n_namesz != sizeof ELF_NOTE_GNU ||
            memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) != 0)
            continue;
        if (note.n_type == NT_GNU_ABI_TAG)
            facts->minimum_kernel = read_minimum_kernel(arena, bytes + body, note.n_descsz);
        else if (note.n_type == NT_GNU_PROPERTY_TYPE_0 && facts->machine == EM_X86_64)
            read_cpu_level(bytes + body, note.n_descsz, &facts->gates);
    }
}

static void read_alignment(const struct pt_elf_image *image, struct pt_elf_gates *gates)
{
    /* No page is larger, so a limit above this says nothing. */
    const uint64_t no_limit = UINT64_C(1) << 16;
    uint64_t shifts = no_limit;
    gates->alignment = no_limit;
    pt_each(segment, &image->segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        uint64_t shift = segment->p_vaddr - segment->p_offset;
        shifts |= shift;
        gates->alignment = PT_MIN(gates->alignment, segment->p_align);
        gates->is_misaligned |= (shift & (segment->p_align - 1)) != 0;
    }
    /* The lowest bit that is set: the largest power of two that divides every shift. */
    gates->largest_page = shifts & -shifts;
}

static uint64_t tag_value(const struct pt_elf_image *image, int64_t type)
{
    const GElf_Dyn *tag = pt_elf_tag(image, type);
    return tag ? tag->d_un.d_val : 0;
}

static void read_flags(const struct pt_elf_image *image, struct pt_elf_facts *facts)
{
    uint64_t flags = tag_value(image, DT_FLAGS), more_flags = tag_value(image, DT_FLAGS_1);
    const GElf_Phdr *storage = pt_elf_segment(image, PT_TLS);
    facts->binds_now =
        flags & DF_BIND_NOW || more_flags & DF_1_NOW || pt_elf_tag(image, DT_BIND_NOW);
    facts->skips_default_folders = more_flags & DF_1_NODEFLIB;
    facts->gates.is_pie = more_flags & DF_1_PIE;
    facts->gates.forbids_dlopen = more_flags & DF_1_NOOPEN;
    facts->gates.has_relr = pt_elf_tag(image, TAG_RELR);
    facts->gates.static_tls = storage && flags & DF_STATIC_TLS ? storage->p_memsz : 0;
}

void pt_elf_read_gates(struct pt_arena *arena, const struct pt_elf_image *image,
                       struct pt_elf_facts *facts)
{
    const GElf_Ehdr *header = &image->header;
    const GElf_Phdr *stack = pt_elf_segment(image, PT_GNU_STACK);
    uint64_t tail_size = (uint64_t)header->e_shnum * header->e_shentsize;
    facts->gates = (struct pt_elf_gates){
        .os_abi = header->e_ident[EI_OSABI],
        .abi_version = header->e_ident[EI_ABIVERSION],
        .has_executable_stack = stack ? stack->p_flags & PF_X : facts->machine == EM_X86_64,
        .lacks_tail = tail_size && !pt_elf_lies_in_file(image, header->e_shoff, tail_size),
    };
    read_alignment(image, &facts->gates);
    read_flags(image, facts);
    pt_each(segment, &image->segments)
        if (segment->p_type == PT_NOTE && !facts->is_big_endian)
            read_notes(arena, image, segment, facts);
}
