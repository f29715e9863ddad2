#include "linked.h"

#include "ptpack/loader/tokens.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static pt_strings only_files(pt_strings paths)
{
    size_t kept = 0;
    pt_each(path, &paths)
        if (pt_is_file(*path))
            paths.items[kept++] = *path;
    paths.count = kept;
    return paths;
}

static pt_strings search_path_entries(struct pt_arena *arena, const struct pt_elf_facts *facts)
{
    const char *text = facts->runpath.text ? facts->runpath.text : facts->rpath.text;
    return pt_split(arena, text ? text : "", ':');
}

static pt_strings expand(struct pt_arena *arena, const char *source,
                         const struct pt_elf_facts *facts, const char *path)
{
    return pt_expand_tokens(arena, path, pt_path_parent(arena, source), pt_elf_arch(facts));
}

pt_strings pt_own_search_folders(struct pt_arena *arena, const char *source,
                                 const struct pt_elf_facts *facts)
{
    pt_strings all = { 0 }, entries = search_path_entries(arena, facts);
    pt_each(entry, &entries) {
        pt_strings folders = expand(arena, source, facts, *entry);
        pt_each(folder, &folders)
            pt_push(arena, &all, *folder);
    }
    return all;
}

pt_strings pt_copies_in_folder(struct pt_arena *arena, const char *folder, const char *name)
{
    pt_strings paths = { 0 };
    const char *top = pt_path_join(arena, folder, PT_HWCAPS_FOLDER);
    if (pt_is_folder(top))
        for (const struct pt_hwcaps *hwcaps = pt_hwcaps; hwcaps->name; hwcaps++)
            pt_push(arena, &paths, pt_format(arena, "%s/%s/%s", top, hwcaps->name, name));
    pt_push(arena, &paths, pt_path_join(arena, folder, name));
    return only_files(paths);
}

pt_strings pt_copies_on_search_path(struct pt_arena *arena, const char *source,
                                    const struct pt_elf_facts *facts, const char *name,
                                    bool *ends_search)
{
    pt_strings found = { 0 }, entries = search_path_entries(arena, facts);
    *ends_search = false;
    for (size_t i = 0; i < entries.count && !*ends_search; i++) {
        pt_strings folders = expand(arena, source, facts, entries.items[i]);
        pt_each(folder, &folders) {
            pt_strings copies = pt_copies_in_folder(arena, *folder, name);
            pt_each(copy, &copies)
                pt_push(arena, &found, *copy);
        }
        /* Hosts differ on $LIB, $PLATFORM and glibc-hwcaps. */
        *ends_search =
            folders.count == 1 && pt_is_file(pt_path_join(arena, folders.items[0], name));
    }
    return found;
}

pt_strings pt_copies_by_path(struct pt_arena *arena, const char *source,
                             const struct pt_elf_facts *facts, const char *name)
{
    return only_files(expand(arena, source, facts, name));
}

static void add_symlinks(struct pt_arena *arena, const char *path, pt_strings *symlinks)
{
    if (!*path || pt_equal(path, "/") || symlinks->count >= PT_MOST_SYMLINKS)
        return;
    const char *parent = pt_path_parent(arena, path);
    add_symlinks(arena, parent, symlinks);
    const char *folder = pt_real_path(arena, parent);
    if (!folder || !*pt_path_name(path))
        return;
    const char *step = pt_path_join(arena, folder, pt_path_name(path));
    const char *target = pt_read_link(arena, AT_FDCWD, step);
    if (!target)
        return;
    pt_push(arena, symlinks, step);
    add_symlinks(arena, *target == '/' ? target : pt_path_join(arena, folder, target), symlinks);
}

pt_strings pt_symlink_steps(struct pt_arena *arena, const char *path)
{
    pt_strings steps = { 0 };
    add_symlinks(arena, path, &steps);
    const char *real = pt_real_path(arena, path);
    if (real)
        pt_push(arena, &steps, real);
    return steps;
}
