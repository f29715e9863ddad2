/* --provided, for the libraries that lie inside the env. */
#include <string.h>

#include "plan.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

/* The library that a file or a symlink stands for, if the cluster is to supply it. */
static const struct pt_file *provided_library(const struct pt_relink *relink,
                                              const struct pt_file *file)
{
    const struct pt_file *library =
        file->entry.type == PT_ENTRY_SYMLINK
            ? pt_env_resolve(relink->env, relink->arena, file->entry.path, NULL)
            : file;
    if (!library || !library->elf_as_shipped || !library->root ||
        library->root->kind == PT_ROOT_GLIBC ||
        pt_elf_is_program(library->elf_as_shipped, library->entry.path) ||
        !pt_scan_is_loadable(relink->env, library))
        return NULL;
    const struct pt_policy *policy = relink->options.policy;
    const char *soname = library->elf_as_shipped->soname;
    if (soname && pt_policy_provides(policy, soname))
        return library;
    /* A symlink, or a library with no SONAME, goes by its file name. */
    const char *name = pt_path_name(file->entry.path);
    bool goes_by_name = (!soname || file != library) && pt_starts_with(name, "lib");
    return goes_by_name && pt_policy_provides(policy, name) ? library : NULL;
}

static const char *laptop_folder(struct pt_arena *arena, const struct pt_file *file)
{
    const char *inside = file->entry.path + strlen(file->root->place);
    return pt_path_parent(arena,
                          pt_path_join(arena, file->root->source, inside + (*inside == '/')));
}

/* The folder that the library was in stays in the search path, for --map to replace. */
static void redirect(struct pt_relink *relink, struct pt_file *file, const struct pt_table *folders)
{
    pt_strings needed = file->elf_as_shipped->needed;
    pt_each(name, &needed) {
        const char *folder = pt_table_get(folders, pt_path_name(*name));
        if (!folder)
            continue;
        struct pt_relinked *relinked = pt_relinked_get(relink, file);
        relinked->needs_provided = true;
        pt_strings_add(relink->arena, &relinked->map_folders, folder);
        pt_relinked_rename_needed(relink, file, *name, pt_path_name(*name));
    }
}

void pt_plan_provided(struct pt_relink *relink)
{
    struct pt_env *env = relink->env;
    struct pt_arena *arena = relink->arena;
    PT_VEC(struct pt_file *) dropped = { 0 };
    pt_each(file, &env->files) {
        if ((*file)->root && provided_library(relink, *file))
            pt_push(arena, &dropped, *file);
    }
    struct pt_table folders = { 0 };
    pt_strings distinct = { 0 };
    pt_each(file, &dropped) {
        const char *name = pt_path_name((*file)->entry.path);
        if (!pt_table_get(&folders, name))
            pt_table_put(arena, &folders, name, laptop_folder(arena, *file));
        if ((*file)->elf_as_shipped)
            pt_say("Leaving out %s: the cluster provides it", (*file)->entry.path);
        pt_env_drop(env, *file);
    }
    pt_env_sort_files(env);
    pt_each(file, &env->files) {
        if ((*file)->elf_as_shipped && pt_scan_is_loadable(env, *file))
            redirect(relink, *file, &folders);
    }
    pt_each(relinked, &relink->files) {
        pt_each(folder, &(*relinked)->map_folders)
            pt_strings_add(arena, &distinct, *folder);
    }
    pt_each(folder, &distinct)
        pt_say("  There, load its module, or unpack with --map %s=FOLDER",
               pt_shell_quote(arena, *folder));
}
