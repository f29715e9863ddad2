#include "ptpack/relocate/leftover.h"

#include <gelf.h>

#include "compressed.h"
#include "ptpack/elf/image.h"
#include "ptpack/format/series.h"
#include "ptpack/util/log.h"

enum {
    NAMES_SIZE_PER_LINE = 2000,
};

struct looking {
    bool is_text;
    Elf *elf; /* NULL unless it is an ELF file */
    struct pt_record_cursor cursor;
    const struct pt_record *record; /* the first that does not end before the last hit */
    bool found;
};

static void pt_looking_drop(struct looking *looking)
{
    elf_end(looking->elf);
    pt_record_cursor_drop(&looking->cursor);
}

static bool is_debug_name(const char *name)
{
    static const char *const starts[] = { ".debug", ".zdebug", ".gnu_debug", ".gnu.debuglto_",
                                          ".stab" };
    for (size_t i = 0; name && i < PT_COUNT(starts); i++)
        if (pt_starts_with(name, starts[i]))
            return true;
    return false;
}

static bool is_in_debug_section(Elf *elf, uint64_t offset)
{
    size_t names;
    if (elf_kind(elf) != ELF_K_ELF || elf_getshdrstrndx(elf, &names) < 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            offset >= header.sh_offset && offset - header.sh_offset < header.sh_size)
            return !(header.sh_flags & SHF_ALLOC) &&
                   is_debug_name(elf_strptr(elf, names, header.sh_name));
    }
    return false;
}

static bool look_at(void *context, const struct pt_hit *hit)
{
    struct looking *looking = context;
    while (looking->record && pt_record_end(looking->record) <= hit->offset)
        looking->record = pt_record_next(&looking->cursor);
    bool is_rewritten = looking->record && looking->record->offset <= hit->offset;
    looking->found = !is_rewritten && pt_hit_may_be_path(hit, looking->is_text) &&
                     !is_in_debug_section(looking->elf, hit->offset);
    return !looking->found;
}

bool pt_find_leftover(const struct pt_file_search *search, const char *path,
                      const pt_records *records, enum pt_leftover *leftover, struct pt_error *err)
{
    pt_auto(looking) struct looking plain = { search->is_text, .cursor.records = records };
    if (search->hits.count && search->has_nul) {
        pt_libelf_start();
        plain.elf = elf_begin(search->fd, ELF_C_READ, NULL);
    }
    plain.record = pt_record_next(&plain.cursor);
    struct looking inflated = { 0 };
    bool is_unread;
    if (!pt_search_each_hit(search, look_at, &plain, err) ||
        !pt_search_compressed(search, path, look_at, &inflated, &is_unread, err))
        return false;
    if (plain.found || inflated.found)
        *leftover = PT_LEFTOVER_FOUND;
    else
        *leftover = is_unread ? PT_LEFTOVER_UNKNOWN : PT_LEFTOVER_NONE;
    return true;
}

void pt_warn_of_leftovers(const char *message, const pt_strings *paths)
{
    pt_auto(buffer) struct pt_buffer names = { 0 };
    for (size_t i = 0; i < paths->count; i++) {
        pt_buffer_printf(&names, "%s%s", names.size ? ", " : "", paths->items[i]);
        if (names.size < NAMES_SIZE_PER_LINE && i + 1 < paths->count)
            continue;
        pt_warn("%s: %s", message, names.bytes);
        message = "and in";
        names.size = 0;
    }
}
