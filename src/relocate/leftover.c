#include "ptpack/relocate/leftover.h"

#include <gelf.h>

#include "ptpack/elf/image.h"

static void pt_libelf_drop(Elf **elf)
{
    elf_end(*elf);
}

/* Whether the offset lies in a section that is never loaded: debugging data or symbol names. */
static bool is_unloaded(Elf *elf, uint64_t offset)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            offset >= header.sh_offset && offset - header.sh_offset < header.sh_size)
            return !(header.sh_flags & SHF_ALLOC);
    }
    return false;
}

bool pt_has_leftover_prefix(const struct pt_file_search *search, const pt_records *records)
{
    if (!search->hits.count)
        return false;
    pt_libelf_start();
    pt_auto(libelf) Elf *elf = elf_begin(search->fd, ELF_C_READ, NULL);
    pt_each(hit, &search->hits) {
        /* Rust and Go put strings side by side, so what comes before says little. */
        bool is_path = hit->ends_name && (hit->starts_path || !hit->prefix->is_top_level);
        if (is_path && !pt_records_overlap(records, hit->offset, hit->offset + 1) &&
            !(elf_kind(elf) == ELF_K_ELF && is_unloaded(elf, hit->offset)))
            return true;
    }
    return false;
}
