/* Libraries that nothing links to: any file that calls dlopen may be the one to ask for them. */
#include "plan.h"
#include "ptpack/util/path.h"

static bool calls_dlopen(const struct pt_elf_facts *facts)
{
    pt_each(import, &facts->imports)
        if (pt_equal(import->name, "dlopen"))
            return true;
    return false;
}

/* Every file of a conda package searches lib/, so a link there spares editing them. */
static bool link_from_lib(struct pt_relink *relink, const struct pt_vendored_library *library)
{
    struct pt_env *env = relink->env;
    const struct pt_file *folder = pt_env_find(env, "lib");
    const char *path = pt_path_join(relink->arena, "lib", library->name);
    if (env->kind != PT_ENV_CONDA || !folder || folder->entry.type != PT_ENTRY_FOLDER ||
        pt_env_find(env, path))
        return false;
    const char *target = pt_path_relative(relink->arena, "lib", library->file->entry.path);
    pt_env_put_symlink(env, path, target)->root = library->file->root;
    pt_env_sort_files(env);
    return true;
}

void pt_plan_open_by_name(struct pt_relink *relink, const struct pt_vendored_library *library)
{
    const struct pt_env *env = relink->env;
    bool is_in_lib = link_from_lib(relink, library);
    const struct pt_file *python = env->python ? pt_env_find(env, env->python) : NULL;
    bool python_passes_on = python && python->elf_on_disk && !python->elf_on_disk->runpath.text;

    pt_each(each, &env->files) {
        struct pt_file *file = *each;
        const struct pt_elf_facts *facts = file->elf_on_disk;
        if (!pt_scan_is_loadable(env, file) || !facts->is_dynamic || facts->defect)
            continue;
        if (file->root && file->root->kind == PT_ROOT_GLIBC)
            continue;
        if (is_in_lib && file->package && file->package->kind == PT_PACKAGE_CONDA)
            continue;
        /* A library without a RUNPATH also searches the RPATH of the program. */
        bool inherits =
            python_passes_on && !facts->runpath.text && !pt_elf_is_program(facts, file->entry.path);
        if (file == python || (calls_dlopen(facts) && !inherits))
            pt_strings_add(relink->arena, &pt_relinked_get(relink, file)->places, library->place);
    }
}

void pt_plan_added_by_name(struct pt_relink *relink)
{
    if (!relink->options.traces)
        return;
    pt_each(loaded, &relink->options.traces->libraries) {
        if (!loaded->added || !loaded->by_name || loaded->is_linked)
            continue;
        const char *place = pt_env_place_of(relink->env, loaded->path);
        const struct pt_vendored_library library = {
            .name = loaded->name,
            .file = loaded->added,
            .place = pt_path_parent(relink->arena, place ?: loaded->added->entry.path),
        };
        pt_plan_open_by_name(relink, &library);
    }
}
