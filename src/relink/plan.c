#include "plan.h"

#include <elf.h>
#include <string.h>

/* A system's libpython travels with the base Python, but no search path leads to it yet. */
static bool needs_system_libpython(const struct pt_env *env)
{
    if (env->kind != PT_ENV_VENV)
        return false;
    pt_each(file, &env->files) {
        if (!(*file)->elf_on_disk)
            continue;
        pt_each(name, &(*file)->elf_on_disk->needed)
            if (pt_starts_with(*name, "libpython"))
                return true;
    }
    return false;
}

struct pt_relink *pt_relink_plan(struct pt_env *env, const struct pt_system *laptop,
                                 const struct pt_relink_options *options, struct pt_error *err)
{
    struct pt_relink *relink = pt_new(env->arena, struct pt_relink);
    *relink = (struct pt_relink){
        .env = env, .arena = env->arena, .laptop = laptop, .options = *options
    };
    relink->options.vendor |= options->vendor_globs.count > 0;
    if (!pt_choose_glibc_source(relink, err))
        return NULL;
    bool provides = options->policy->provided.count > 0;
    if (provides)
        pt_plan_provided(relink);
    bool looks_outside =
        provides || relink->options.vendor || options->carry_glibc || needs_system_libpython(env);
    if (looks_outside) {
        pt_auto(loader) struct pt_loader *loader =
            pt_scan_loads(env, PT_VIEW_ON_DISK, relink->laptop, NULL, NULL, err);
        if (!loader || !pt_plan_outside(relink, loader, err))
            return NULL;
        if (options->carry_glibc && !pt_plan_glibc(relink, loader, err))
            return NULL;
    }
    pt_plan_added_by_name(relink);

    pt_each(file, &env->files) {
        if ((*file)->elf_on_disk && !pt_plan_paths(relink, *file, err))
            return NULL;
    }
    return relink;
}
