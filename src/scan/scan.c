#include "ptpack/scan/scan.h"

#include <gnu/libc-version.h>
#include <string.h>

#include "gpu.h"
#include "ptpack/loader/linker.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/releases.h"
#include "ptpack/scan/outside.h"
#include "ptpack/util/path.h"
#include "scripts.h"

static void note_carried_glibc(const struct pt_linker *linker, struct pt_needs *needs)
{
    const struct pt_env *env = linker->env;
    const char *path = pt_path_join(linker->work, linker->carried_folder, "libc.so.6");
    const struct pt_file *libc = pt_env_resolve(env, linker->work, path, NULL);
    if (!libc || !libc->elf)
        return;
    needs->carried_glibc = pt_highest_version(&libc->elf->defined_versions, "GLIBC_");
    needs->glibc_kernel = libc->elf->minimum_kernel;
}

static void note_laptop_glibc(struct pt_linker *linker, struct pt_needs *needs)
{
    const char *path = pt_table_get(&linker->laptop_cache, "libc.so.6");
    const struct pt_module *libc = path ? pt_module_outside(linker, path) : NULL;
    needs->laptop_glibc = gnu_get_libc_version();
    needs->glibc_kernel = libc ? libc->facts->minimum_kernel : NULL;
}

static const char *sysroot_glibc(const struct pt_file *file, const char *arch)
{
    if (!file->elf || !pt_equal(file->elf->soname, "libc.so.6") ||
        !strstr(file->entry.path, "/sysroot/") || (arch && file->elf->is_foreign))
        return NULL;
    return pt_highest_version(&file->elf->defined_versions, "GLIBC_");
}

static struct pt_sysroot find_sysroot(const struct pt_env *env, const char *arch)
{
    pt_each(file, &env->files) {
        const char *glibc = sysroot_glibc(*file, arch);
        if (glibc)
            return (struct pt_sysroot){ glibc, (*file)->entry.path, (*file)->package };
    }
    const char *name =
        pt_format(env->arena, "sysroot_linux-%s", !arch || pt_equal(arch, "x86_64") ? "64" : arch);
    pt_each(package, &env->packages)
        if (pt_equal((*package)->name, name))
            return (struct pt_sysroot){ (*package)->version, NULL, *package };
    return (struct pt_sysroot){ 0 };
}

bool pt_scan_needs(struct pt_env *env, const struct pt_policy *policy, struct pt_needs *needs,
                   struct pt_error *err)
{
    pt_auto(linker) struct pt_linker linker = { 0 };
    if (!pt_linker_run(&linker, env, policy, err))
        return false;
    *needs = (struct pt_needs){
        .arch = linker.arch,
        .sysroot = find_sysroot(env, linker.arch),
        .observations = env->observations,
    };
    pt_each(file, &env->files)
        needs->elf_count += (*file)->elf != NULL;
    pt_each(module, &linker.modules)
        pt_push(env->arena, &needs->objects, (*module)->object);
    if (pt_equal(linker.arch, linker.laptop_arch))
        note_laptop_glibc(&linker, needs);
    if (linker.carried_folder)
        note_carried_glibc(&linker, needs);
    return pt_scan_shebangs(env, needs, err) && pt_scan_gpu(env, &needs->gpu, err);
}

static void add_outside_needs(struct pt_arena *arena, const struct pt_module *module,
                              pt_outside_needs *needs)
{
    pt_strings listed = { 0 };
    pt_each(link, &module->object->links) {
        if (link->provider || link->obstacle || pt_strings_contain(&listed, link->name))
            continue;
        pt_push(arena, &listed, link->name);
        *pt_append(arena, needs) = (struct pt_outside_need){
            .file = module->file,
            .soname = link->name,
            .laptop_path = link->laptop_path,
            .is_private = link->is_private,
            .is_vital = pt_link_is_vital(module->object, link),
        };
    }
}

bool pt_scan_outside(struct pt_env *env, pt_outside_needs *needs, struct pt_error *err)
{
    pt_auto(linker) struct pt_linker linker = { 0 };
    if (!pt_linker_run(&linker, env, NULL, err))
        return false;
    pt_each(module, &linker.modules)
        add_outside_needs(env->arena, *module, needs);
    return true;
}
