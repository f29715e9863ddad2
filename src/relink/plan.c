#include "plan.h"

#include <elf.h>
#include <string.h>

#include "ptpack/util/path.h"

struct pt_relinked *pt_relinked_get(struct pt_relink *relink, struct pt_file *file)
{
    struct pt_relinked *relinked = pt_table_get(&relink->files_by_path, file->entry.path);
    if (relinked)
        return relinked;
    relinked = pt_new(relink->arena, struct pt_relinked);
    relinked->file = file;
    relinked->before = *file->elf;
    /* Hard links may share their facts, and each is edited for its own folder. */
    file->elf = pt_new(relink->arena, struct pt_elf_facts);
    *file->elf = relinked->before;
    relinked->edit = (struct pt_elf_edit){ .before = &relinked->before, .after = file->elf };
    pt_table_put(relink->arena, &relink->files_by_path, file->entry.path, relinked);
    pt_push(relink->arena, &relink->files, relinked);
    return relinked;
}

void pt_relinked_add_needed(struct pt_relink *relink, struct pt_file *file, pt_strings names)
{
    pt_relinked_get(relink, file);
    pt_strings needed = { 0 };
    pt_each(name, &names) {
        if (!pt_strings_contain(&file->elf->needed, *name))
            pt_push(relink->arena, &needed, *name);
    }
    pt_strings_sort(&needed);
    pt_each(name, &file->elf->needed)
        pt_push(relink->arena, &needed, *name);
    file->elf->needed = needed;
}

void pt_relinked_rename_needed(struct pt_relink *relink, struct pt_file *file, const char *path,
                               const char *name)
{
    pt_relinked_get(relink, file);
    pt_strings needed = { 0 };
    pt_each(old, &file->elf->needed)
        pt_push(relink->arena, &needed, pt_equal(*old, path) ? name : *old);
    file->elf->needed = needed;
    pt_each(need, &file->elf->needed_versions) {
        if (pt_equal(need->library, path))
            need->library = name;
    }
}

bool pt_is_program(const struct pt_file *file)
{
    const struct pt_elf_facts *facts = file->elf;
    bool is_named_as_library = facts->soname || strstr(pt_path_name(file->entry.path), ".so");
    return facts->interpreter.text &&
           (facts->type == ET_EXEC || facts->gates.is_pie || !is_named_as_library);
}

bool pt_is_system_folder(const char *folder)
{
    const char *below_usr = pt_starts_with(folder, "/usr/") ? folder + 4 : folder;
    const char *triplet = pt_path_below(below_usr, "/lib");
    return pt_equal(below_usr, "/lib64") ||
           (triplet && (!*triplet ||
                        (triplet == pt_path_name(triplet) && pt_glob_match("*-linux-*", triplet))));
}

/* A system's libpython travels with the base Python, but no search path leads to it yet. */
static bool needs_system_libpython(const struct pt_env *env)
{
    if (env->kind != PT_ENV_VENV)
        return false;
    pt_each(file, &env->files) {
        for (size_t i = 0; (*file)->elf && i < (*file)->elf->needed.count; i++) {
            if (pt_starts_with((*file)->elf->needed.items[i], "libpython"))
                return true;
        }
    }
    return false;
}

struct pt_relink *pt_relink_plan(struct pt_env *env, const struct pt_relink_options *options,
                                 struct pt_error *err)
{
    struct pt_relink *relink = pt_new(env->arena, struct pt_relink);
    *relink = (struct pt_relink){ .env = env, .arena = env->arena, .options = *options };
    relink->options.vendor |= options->vendor_globs.count > 0;
    bool provides = options->policy->provided.count > 0;
    if (provides)
        pt_plan_provided(relink);
    pt_outside_needs needs = { 0 };
    bool looks_outside =
        provides || relink->options.vendor || options->carry_glibc || needs_system_libpython(env);
    if (looks_outside && !pt_plan_outside(relink, &needs, err))
        return NULL;
    if (options->carry_glibc && !pt_plan_glibc(relink, &needs, err))
        return NULL;
    pt_each(file, &env->files) {
        if ((*file)->elf && !pt_plan_paths(relink, *file, err))
            return NULL;
    }
    return relink;
}
