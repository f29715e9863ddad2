/* Where the laptop's own loader looks. */
#include <stdlib.h>
#include <sys/utsname.h>

#include "ptpack/loader/linker.h"
#include "ptpack/system/loader_cache.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static const char *const system_folders[] = { "/lib64", "/usr/lib64", "/lib", "/usr/lib" };

bool pt_laptop_is_private(struct pt_arena *arena, const char *path)
{
    path = pt_path_fold(arena, path);
    for (size_t i = 0; i < PT_COUNT(system_folders); i++)
        if (pt_path_below(path, system_folders[i]))
            return false;
    return true;
}

/* The variable does not travel, so an entry that leads into the env finds nothing on the target. */
static void learn_library_path(struct pt_linker *linker)
{
    const char *value = getenv("LD_LIBRARY_PATH");
    pt_strings folders = pt_split(linker->work, value ? value : "", ':');
    pt_each(folder, &folders) {
        if (!**folder)
            continue;
        const char *path = pt_absolute_path(linker->work, *folder);
        if (!pt_env_place_of(linker->env, path))
            pt_push(linker->work, &linker->laptop_library_path, path);
    }
}

void pt_laptop_learn(struct pt_linker *linker)
{
    struct pt_arena *work = linker->work;
    struct utsname system = { 0 };
    uname(&system);
    linker->laptop_arch = pt_strdup(work, system.machine);
    linker->laptop_cache = pt_loader_cache_read(work, linker->laptop_arch);
    pt_push(work, &linker->laptop_folders, pt_format(work, "/lib/%s-linux-gnu", system.machine));
    pt_push(work, &linker->laptop_folders,
            pt_format(work, "/usr/lib/%s-linux-gnu", system.machine));
    for (size_t i = 0; i < PT_COUNT(system_folders); i++)
        pt_push(work, &linker->laptop_folders, system_folders[i]);
    learn_library_path(linker);
}
