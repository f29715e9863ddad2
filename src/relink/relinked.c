/* Editing what a file will be shipped as. The facts of the file on disk never change. */
#include "plan.h"

struct pt_relinked *pt_relinked_get(struct pt_relink *relink, struct pt_file *file)
{
    struct pt_arena *arena = relink->arena;
    struct pt_relinked *relinked = pt_table_get(&relink->files_by_path, file->entry.path);
    if (relinked)
        return relinked;

    const struct pt_elf_facts *on_disk = file->elf_on_disk;
    struct pt_elf_facts *facts = pt_new(arena, struct pt_elf_facts);
    *facts = *on_disk;
    /* Renaming a library edits the needed versions, which the imports point to. */
    facts->needed_versions = (pt_version_needs){ 0 };
    facts->imports = (pt_imports){ 0 };
    pt_each(need, &on_disk->needed_versions)
        pt_push(arena, &facts->needed_versions, *need);
    pt_each(import, &on_disk->imports) {
        struct pt_import copy = *import;
        if (copy.need)
            copy.need = &facts->needed_versions.items[copy.need - on_disk->needed_versions.items];
        pt_push(arena, &facts->imports, copy);
    }
    file->elf_as_shipped = facts;

    relinked = pt_new(arena, struct pt_relinked);
    *relinked = (struct pt_relinked){
        .file = file,
        .facts = facts,
        .edit = { .before = on_disk, .after = facts },
    };
    pt_table_put(arena, &relink->files_by_path, file->entry.path, relinked);
    pt_push(arena, &relink->files, relinked);
    return relinked;
}

void pt_relinked_add_needed(struct pt_relink *relink, struct pt_file *file, pt_strings names)
{
    struct pt_elf_facts *facts = pt_relinked_get(relink, file)->facts;
    pt_strings needed = { 0 };
    pt_each(name, &names)
        if (!pt_strings_contain(&facts->needed, *name))
            pt_push(relink->arena, &needed, *name);
    pt_strings_sort(&needed);
    pt_each(name, &facts->needed)
        pt_push(relink->arena, &needed, *name);
    facts->needed = needed;
}

void pt_relinked_rename_needed(struct pt_relink *relink, struct pt_file *file, const char *path,
                               const char *name)
{
    struct pt_elf_facts *facts = pt_relinked_get(relink, file)->facts;
    pt_strings needed = { 0 };
    pt_each(old, &facts->needed)
        pt_push(relink->arena, &needed, pt_equal(*old, path) ? name : *old);
    facts->needed = needed;
    pt_each(need, &facts->needed_versions)
        if (pt_equal(need->library, path))
            need->library = name;
}
