#include "ptpack/scan/scan.h"

#include <string.h>

#include "declared.h"
#include "gpu.h"
#include "left_behind.h"
#include "ptpack/env/content.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/releases.h"
#include "ptpack/platform/sysroots.h"
#include "ptpack/system/cpu.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "scripts.h"

static const struct pt_file *carried_file(const struct pt_env *env, const struct pt_root *root,
                                          const char *name)
{
    return pt_env_resolve(env, env->arena, pt_path_join(env->arena, root->place, name), NULL);
}

/* `bytes` lie in the arena, with a NUL after them. */
static bool read_whole(struct pt_arena *arena, const struct pt_file *file, struct pt_buffer *bytes,
                       struct pt_error *err)
{
    *bytes = (struct pt_buffer){ .bytes = pt_alloc(arena, file->entry.size + 1),
                                 .size = file->entry.size };
    pt_auto(fd) int fd = pt_file_open(file, err);
    return fd >= 0 && (pt_read_at(fd, bytes->bytes, bytes->size, 0, err) ||
                       pt_wrap(err, "reading %s", file->entry.path));
}

static bool note_carried_glibc(const struct pt_env *env, const struct pt_root *root,
                               struct pt_needs *needs, struct pt_error *err)
{
    const struct pt_file *libc = carried_file(env, root, "libc.so.6");
    if (!libc || !libc->elf_as_shipped)
        return true;
    const char *standard = pt_standard_loader(env->arch);
    const struct pt_file *loader =
        standard ? carried_file(env, root, pt_path_name(standard)) : NULL;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_buffer libc_bytes, loader_bytes = { 0 };
    if (!read_whole(work, libc, &libc_bytes, err) ||
        (loader && !read_whole(work, loader, &loader_bytes, err)))
        return false;
    needs->carried_glibc =
        pt_libc_release(env->arena, &libc_bytes)
            ?: pt_highest_version(&libc->elf_as_shipped->defined_versions, "GLIBC_");
    needs->carried_loader_is_lenient = pt_is_lenient_loader(&loader_bytes);
    needs->glibc_kernel = libc->elf_as_shipped->minimum_kernel;
    return true;
}

static const char *sysroot_glibc(const struct pt_file *file, const char *arch)
{
    if (!file->elf_as_shipped || !pt_equal(file->elf_as_shipped->soname, "libc.so.6") ||
        !strstr(file->entry.path, "/sysroot/") ||
        (arch && pt_elf_is_foreign(file->elf_as_shipped, arch)))
        return NULL;
    return pt_highest_version(&file->elf_as_shipped->defined_versions, "GLIBC_");
}

static struct pt_sysroot find_sysroot(const struct pt_env *env, const char *arch)
{
    pt_each(file, &env->files) {
        const char *glibc = sysroot_glibc(*file, arch);
        if (glibc)
            return (struct pt_sysroot){ glibc, (*file)->entry.path, (*file)->package };
    }
    const char *name = pt_sysroot_package(env->arena, arch);
    pt_each(package, &env->packages)
        if (pt_equal((*package)->name, name))
            return (struct pt_sysroot){ (*package)->version, NULL, *package };
    return (struct pt_sysroot){ 0 };
}

bool pt_scan_needs(struct pt_env *env, const struct pt_system *laptop,
                   const struct pt_policy *policy, struct pt_needs *needs, struct pt_error *err)
{
    pt_strings empty_places = { 0 };
    pt_auto(loader) struct pt_loader *loader =
        pt_scan_loads(env, PT_VIEW_AS_SHIPPED, laptop, policy, &empty_places, err);
    if (!loader)
        return false;
    const pt_objects objects = pt_loader_objects(loader);
    pt_observe_left_behind(env, policy, &objects, &empty_places);
    pt_observe_python_left_behind(env);
    *needs = (struct pt_needs){
        .arch = env->arch,
        .objects = objects,
        .sysroot = find_sysroot(env, env->arch),
        .observations = env->observations,
    };
    pt_scan_declared(env, needs);
    pt_each(folder, &env->library_path) {
        const char *place = pt_env_place_of(env, *folder);
        pt_push(env->arena, &needs->library_path, place ? place : *folder);
    }
    pt_each(file, &env->files)
        needs->elf_count += (*file)->elf_as_shipped != NULL;
    if (pt_equal(env->arch, laptop->arch)) {
        needs->laptop_glibc = laptop->glibc;
        needs->glibc_kernel = laptop->glibc_kernel;
        needs->glibc_cpu_level = laptop->glibc_cpu_level;
        needs->laptop_cpu_level = pt_this_cpu_level(env->arena);
    }
    /* An env that we unpacked may hold what was built on a newer CPU than this one. */
    if (env->unpacked_from)
        needs->laptop_cpu_level =
            PT_MAX(needs->laptop_cpu_level, env->unpacked_from->needs.laptop_cpu_level);
    pt_each(root, &env->roots)
        if ((*root)->kind == PT_ROOT_GLIBC && !note_carried_glibc(env, *root, needs, err))
            return false;
    return pt_scan_shebangs(env, needs, err) && pt_scan_gpu(env, &needs->gpu, err);
}
