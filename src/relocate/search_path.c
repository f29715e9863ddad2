#include "ptpack/relocate/search_path.h"

#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/relocate/plan.h"
#include "ptpack/util/path.h"

/*
 * Writes a new name over the `size` bytes of an old prefix, and fills them up with slashes. The
 * rest of the string must not move: the linker lets a symbol `lib` share the tail of `.../lib`.
 */
static bool overwrite(char *old, size_t size, const char *name)
{
    size_t name_size = strlen(name);
    if (name_size > size)
        return false;
    memset(mempcpy(old, name, name_size), '/', size - name_size);
    return true;
}

static bool rename_folder(struct pt_arena *arena, char *folder, const struct pt_old_prefix *old,
                          const char *path, const char *prefix)
{
    size_t slashes = strspn(folder + old->size, "/");
    if (!slashes && folder[old->size] != ':')
        return false;
    size_t size = old->size + (slashes ? slashes - 1 : 0);
    const char *place = old->parts.items[1];
    const char *relative =
        pt_path_relative(arena, pt_path_parent(arena, path), place + (*place == '/'));
    return overwrite(folder, size, pt_format(arena, "$ORIGIN/%s", relative)) ||
           overwrite(folder, size, pt_format(arena, "%s%s", prefix, place));
}

static void plan_string(struct pt_arena *arena, const struct pt_file_search *search,
                        const struct pt_elf_string *string, const char *path, const char *prefix,
                        pt_records *records)
{
    if (!string->text)
        return;
    char *text = pt_strdup(arena, string->text);
    struct pt_record record = { .kind = PT_RECORD_PADDED,
                                .offset = string->offset,
                                .max_length = strlen(text),
                                .packed = string->text };
    pt_each(hit, &search->hits) {
        if (hit->offset < record.offset || hit->offset + hit->prefix->size > pt_record_end(&record))
            continue;
        char *folder = text + (hit->offset - record.offset);
        if (pt_hit_is_plain(hit) && hit->ends_name && (folder == text || folder[-1] == ':') &&
            !rename_folder(arena, folder, hit->prefix, path, prefix))
            return;
    }
    pt_records found = { 0 };
    pt_push(arena, &record.parts, text);
    if (!pt_equal(text, string->text))
        pt_push(arena, &found, record);
    pt_plan_merge(arena, records, &found);
}

void pt_plan_search_paths(struct pt_arena *arena, const struct pt_file_search *search,
                          const char *path, const char *prefix, pt_records *records)
{
    const struct pt_elf_facts *facts = pt_elf_read(arena, search->fd);
    if (!facts || facts->defect)
        return;
    plan_string(arena, search, &facts->rpath, path, prefix, records);
    plan_string(arena, search, &facts->runpath, path, prefix, records);
}
