/* --carry-glibc=ROOT: whether that system's glibc can serve the env. */
#include <stdlib.h>

#include "plan.h"
#include "ptpack/platform/sysroots.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* No shell expands a tilde after an option's equals sign. */
static const char *expand_home(struct pt_arena *arena, const char *folder)
{
    const char *home = getenv("HOME"), *rest = pt_path_below(folder, "~");
    return home && rest && !pt_is_folder(folder) ? pt_path_join(arena, home, rest) : folder;
}

static bool suggest_sysroot(const struct pt_relink *relink, struct pt_error *err)
{
    return pt_hint(err,
                   "Name an Apptainer sandbox or an unpacked `docker export` for %s, or a conda "
                   "env with %s.",
                   relink->env->arch ?: "the env's architecture",
                   pt_sysroot_package(relink->arena, relink->env->arch));
}

static bool check_fit(const struct pt_relink *relink, const struct pt_system *system,
                      struct pt_error *err)
{
    const char *folder = relink->options.glibc_root, *arch = relink->env->arch;
    if (!system->glibc)
        return pt_fail(err, PT_USAGE, "--carry-glibc: %s has musl libc, and no glibc", folder);
    if (arch && !pt_equal(system->arch, arch))
        return pt_fail(err, PT_USAGE,
                       "--carry-glibc: the glibc in %s is for %s, and the env is for %s", folder,
                       system->arch, arch);
    return true;
}

bool pt_choose_glibc_source(struct pt_relink *relink, struct pt_error *err)
{
    struct pt_arena *arena = relink->arena;
    const char *folder = relink->options.glibc_root;
    if (!folder)
        return true;
    const struct pt_system *system = pt_system_find_for(arena, expand_home(arena, folder),
                                                        relink->env->arch, "--carry-glibc:", err);
    if (!system || !check_fit(relink, system, err))
        return suggest_sysroot(relink, err);
    struct pt_system *laptop = pt_new(arena, struct pt_system);
    *laptop = *relink->laptop;
    laptop->overlay = system;
    relink->laptop = laptop;
    return true;
}
