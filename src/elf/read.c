#include "ptpack/elf/read.h"

#include <string.h>

#include "gates.h"
#include "ptpack/elf/symbols.h"

/* A separate debug file keeps the headers of its original, but none of the code. */
static bool is_debug_file(const struct pt_elf_image *image)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            return header.sh_type == SHT_NOBITS;
    return false;
}

static struct pt_elf_string read_interpreter(struct pt_arena *arena, struct pt_elf_image *image)
{
    const GElf_Phdr *segment = pt_elf_segment(image, PT_INTERP);
    if (!segment)
        return (struct pt_elf_string){ 0 };
    const Elf_Data *data = pt_elf_data_at(image, segment->p_offset, segment->p_filesz, ELF_T_BYTE);
    if (!data || !memchr(data->d_buf, '\0', data->d_size)) {
        pt_elf_image_fail(image, "the name of its interpreter is damaged");
        return (struct pt_elf_string){ 0 };
    }
    return (struct pt_elf_string){ pt_strdup(arena, data->d_buf), segment->p_offset };
}

static struct pt_elf_string read_string(struct pt_arena *arena, struct pt_elf_image *image,
                                        const GElf_Dyn *tag)
{
    const char *text = tag ? pt_elf_string_at(image, tag->d_un.d_val) : NULL;
    if (!text)
        return (struct pt_elf_string){ 0 };
    return (struct pt_elf_string){ pt_strdup(arena, text), (uint64_t)(text - image->bytes) };
}

static void read_names(struct pt_arena *arena, struct pt_elf_image *image,
                       struct pt_elf_facts *facts)
{
    facts->interpreter = read_interpreter(arena, image);
    facts->soname = read_string(arena, image, pt_elf_tag(image, DT_SONAME)).text;
    facts->rpath = read_string(arena, image, pt_elf_tag(image, DT_RPATH));
    facts->runpath = read_string(arena, image, pt_elf_tag(image, DT_RUNPATH));
    pt_each(tag, &image->tags) {
        struct pt_elf_string name = read_string(arena, image, tag->d_tag == DT_NEEDED ? tag : NULL);
        if (name.text) {
            pt_push(arena, &facts->needed, name.text);
            pt_push(arena, &facts->needed_offsets, name.offset);
        }
    }
}

static void read_versions(struct pt_arena *arena, const struct pt_elf_image *image,
                          struct pt_elf_facts *facts)
{
    facts->has_version_table = pt_elf_tag(image, DT_VERSYM);
    pt_each(version, &image->versions) {
        const char *name = pt_strdup(arena, version->name);
        if (!version->library) {
            pt_push(arena, &facts->defined_versions, name);
            continue;
        }
        struct pt_version_need need = { pt_strdup(arena, version->library), name, version->weak };
        pt_push(arena, &facts->needed_versions, need);
    }
}

/* The image lists the needed versions after the defined ones, and in the facts' order. */
static const struct pt_version_need *need_for(const struct pt_elf_image *image,
                                              const struct pt_elf_facts *facts,
                                              const struct pt_elf_version *version)
{
    if (!version || !version->library)
        return NULL;
    size_t position = (size_t)(version - image->versions.items);
    return &facts->needed_versions.items[position - facts->defined_versions.count];
}

static bool exports_module(const struct pt_elf_image *image)
{
    struct pt_elf_symbol symbol;
    for (size_t i = image->hash.first; i < image->symbol_count; i++)
        if (pt_elf_symbol(image, i, &symbol) && !symbol.is_import &&
            pt_starts_with(symbol.name, "PyInit_"))
            return true;
    return false;
}

static void read_symbols(struct pt_arena *arena, const struct pt_elf_image *image,
                         struct pt_elf_facts *facts)
{
    /* The names of a big library's exports run to megabytes: read them only with cause. */
    const size_t few_symbols = 2048;
    bool may_be_extension = image->symbol_count <= few_symbols;
    struct pt_elf_symbol symbol;
    for (size_t i = 0; i < image->symbol_count; i++) {
        if (!pt_elf_symbol(image, i, &symbol) || !symbol.is_import)
            continue;
        may_be_extension |= pt_starts_with(symbol.name, "Py");
        *pt_append(arena, &facts->imports) = (struct pt_import){
            .name = pt_strdup(arena, symbol.name),
            .need = need_for(image, facts, symbol.version),
            .weak = symbol.is_weak,
        };
    }
    facts->is_python_extension = may_be_extension && exports_module(image);
}

static struct pt_elf_facts *read_outline(struct pt_arena *arena, struct pt_elf_image *image)
{
    struct pt_elf_facts *facts = pt_new(arena, struct pt_elf_facts);
    facts->machine = image->header.e_machine;
    facts->type = image->header.e_type;
    facts->is_64_bit = image->header.e_ident[EI_CLASS] == ELFCLASS64;
    facts->is_big_endian = image->header.e_ident[EI_DATA] == ELFDATA2MSB;
    facts->is_dynamic = !image->defect && image->tags.count;
    facts->is_debug_file = !facts->is_dynamic && is_debug_file(image);
    if (!image->defect && !facts->is_debug_file) {
        read_names(arena, image, facts);
        read_versions(arena, image, facts);
        pt_elf_read_gates(arena, image, facts);
    }
    facts->defect = facts->is_debug_file ? NULL : image->defect;
    return facts;
}

static struct pt_elf_facts *checked(const struct pt_elf_image *image, struct pt_elf_facts *facts)
{
    int errnum = pt_elf_image_error(image);
    if (errnum)
        *facts = (struct pt_elf_facts){ .defect = "it could not be read", .errnum = errnum };
    return facts;
}

struct pt_elf_facts *pt_elf_read_outline(struct pt_arena *arena, int fd)
{
    pt_auto(elf_image) struct pt_elf_image *image = pt_elf_image_open(fd);
    return image ? checked(image, read_outline(arena, image)) : NULL;
}

struct pt_elf_facts *pt_elf_read(struct pt_arena *arena, int fd)
{
    pt_auto(elf_image) struct pt_elf_image *image = pt_elf_image_open(fd);
    if (!image)
        return NULL;
    struct pt_elf_facts *facts = read_outline(arena, image);
    if (facts->is_dynamic && !facts->defect)
        read_symbols(arena, image, facts);
    return checked(image, facts);
}

bool pt_elf_each_export(int fd, pt_export_fn *visit, void *context)
{
    pt_auto(elf_image) struct pt_elf_image *image = pt_elf_image_open(fd);
    if (!image || image->defect)
        return false;
    struct pt_elf_symbol symbol;
    for (size_t i = 0; i < image->symbol_count; i++)
        if (pt_elf_symbol(image, i, &symbol) && !symbol.is_import)
            visit(context, symbol.name, symbol.version ? symbol.version->name : NULL,
                  symbol.is_default);
    return !pt_elf_image_error(image);
}
