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

pt_strings pt_own_search_folders(struct pt_arena *arena, const char *source,
                                 const struct pt_elf_facts *facts)
{
    const char *text = facts->runpath.text ? facts->runpath.text : facts->rpath.text;
    return pt_expand_search_path(arena, text, pt_path_parent(arena, source), pt_elf_arch(facts));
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

pt_strings pt_copies_by_path(struct pt_arena *arena, const char *source,
                             const struct pt_elf_facts *facts, const char *name)
{
    const char *origin = pt_path_parent(arena, source);
    return only_files(pt_expand_tokens(arena, name, origin, pt_elf_arch(facts)));
}

pt_strings pt_symlink_steps(struct pt_arena *arena, const char *path)
{
    pt_strings steps = { 0 };
    while (path && steps.count < PT_MOST_SYMLINKS) {
        const char *folder = pt_real_path(arena, pt_path_parent(arena, path));
        if (!folder)
            break;
        const char *step = pt_path_join(arena, folder, pt_path_name(path));
        pt_push(arena, &steps, step);
        path = pt_read_link(arena, AT_FDCWD, step);
        if (path && *path != '/')
            path = pt_path_join(arena, folder, path);
    }
    return steps;
}
