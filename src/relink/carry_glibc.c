/* --carry-glibc: a system's loader and glibc as a root, and every program started through it. */
#include <string.h>

#include "glibc_shim.h"
#include "locales.h"
#include "plan.h"
#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/sysroots.h"
#include "ptpack/scan/scan.h"
#include "ptpack/system/installed.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "system_files.h"

#define SHIM_NAME "libptpack-glibc.so"

static const struct pt_system *source_system(const struct pt_relink *relink)
{
    return relink->laptop->overlay ?: relink->laptop;
}

/* Takes that system's file or folder, if it has it. */
static bool put(struct pt_relink *relink, const char *name, const char *path, struct pt_error *err)
{
    const char *place = pt_path_join(relink->arena, relink->glibc->place, name);
    return pt_put_from_system(relink->env, relink->glibc, place, source_system(relink), path, err);
}

/*
 * A loader built for a multiarch layout never looks where clusters keep their libraries. That
 * folder takes the place of the first of its default folders, which the second repeats below /usr.
 */
static void add_cluster_folder(const struct pt_system *system, struct pt_buffer *loader)
{
    static const char wanted[] = PT_CLUSTER_LIBRARY_FOLDER "/";
    const char *first = system->default_folders.items[0];
    const char *second = system->default_folders.items[1];
    size_t first_length = strlen(first) + 1;
    if (first_length < strlen(wanted))
        return;

    /* The loader holds them as strings, one after the other. */
    pt_auto(buffer) struct pt_buffer both = { 0 };
    pt_buffer_printf(&both, "%s/%c%s/%c", first, '\0', second, '\0');
    char *found;
    while ((found = memmem(loader->bytes, loader->size, both.bytes, both.size))) {
        /* It knows each one's length, so slashes fill the rest. */
        memset(found, '/', first_length);
        memcpy(found, wanted, sizeof wanted - 1);
    }
}

static struct pt_file *put_elf(struct pt_relink *relink, const char *name, const char *bytes,
                               size_t size, struct pt_error *err)
{
    const char *path = pt_path_join(relink->arena, relink->glibc->place, name);
    struct pt_file *file = pt_env_put_content(relink->env, path, bytes, size, 0755);
    file->root = relink->glibc;
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return NULL;
    file->elf_on_disk = file->elf_as_shipped = pt_elf_read(relink->arena, fd);
    return file;
}

static bool is_for_env(const struct pt_relink *relink, const struct pt_file *file)
{
    const struct pt_elf_facts *facts = file->elf_on_disk;
    return facts && !facts->defect && !pt_elf_is_foreign(facts, relink->env->arch);
}

static bool put_loader(struct pt_relink *relink, const char *folder, const char *standard_path,
                       struct pt_error *err)
{
    const struct pt_system *system = source_system(relink);
    const char *name = pt_path_name(standard_path);
    const char *beside_libc = pt_path_join(relink->arena, folder, name);
    pt_auto(buffer) struct pt_buffer loader = { 0 };
    const char *path = pt_system_has_file(system, beside_libc) ? beside_libc : standard_path;
    const char *source = pt_system_path(system, path);
    if (!pt_read_file(AT_FDCWD, source, 64 * PT_MIB, &loader, err))
        return false;
    add_cluster_folder(system, &loader);
    const struct pt_file *file = put_elf(relink, name, loader.bytes, loader.size, err);
    return file && (is_for_env(relink, file) ||
                    pt_fail(err, PT_FAILED, "%s is no loader for %s", source, relink->env->arch));
}

/* This program holds the one for its own architecture, and a release installs the other. */
static struct pt_file *put_shim_for_env(struct pt_relink *relink, struct pt_error *err)
{
    struct pt_file *shim = put_elf(relink, SHIM_NAME, pt_glibc_shim, pt_glibc_shim_size, err);
    if (!shim || is_for_env(relink, shim))
        return shim;
    const char *path = pt_installed_for_arch(relink->arena, relink->env->arch, SHIM_NAME);
    pt_auto(buffer) struct pt_buffer bytes = { 0 };
    if (pt_read_file(AT_FDCWD, path, PT_MIB, &bytes, err)) {
        shim = put_elf(relink, SHIM_NAME, bytes.bytes, bytes.size, err);
        if (!shim || is_for_env(relink, shim))
            return shim;
        pt_error_set(err, PT_FAILED, "%s is something else", path);
    }
    pt_error_prepend(err, "this ptpack has no " SHIM_NAME " for %s", relink->env->arch);
    pt_error_set_hint(err,
                      "Install ptpack from a release's files, which serve x86_64 and aarch64.");
    return NULL;
}

static bool put_shim(struct pt_relink *relink, struct pt_error *err)
{
    struct pt_file *shim = put_shim_for_env(relink, err);
    if (!shim)
        return false;
    /*
     * Whatever is loaded later, through a RUNPATH, LD_LIBRARY_PATH or the host's cache, could find
     * the host's build of these. So each program has ours loaded from the start.
     */
    pt_strings names = { 0 };
    for (const struct pt_glibc_library *library = pt_glibc_libraries; library->soname; library++) {
        const char *path = pt_path_join(relink->arena, relink->glibc->place, library->soname);
        bool is_wanted = library->kind == PT_GLIBC_LIBC || library->kind == PT_GLIBC_COMMON;
        if (is_wanted && pt_env_find(relink->env, path))
            pt_push(relink->arena, &names, library->soname);
    }
    pt_relinked_add_needed(relink, shim, names);
    return true;
}

/* glibc opens it by name to end a thread, and aborts if it is missing. */
static bool put_unwinder(struct pt_relink *relink, const char *folder, struct pt_error *err)
{
    static const char name[] = "libgcc_s.so.1";
    const char *path = pt_system_beside_libc(source_system(relink), folder, name);
    return put(relink, pt_path_join(relink->arena, "fallback", name), path, err);
}

static const char *real_folder_of(const struct pt_relink *relink, const char *libc)
{
    const char *folder = pt_path_parent(relink->arena, libc);
    return pt_real_path(relink->arena, pt_system_path(source_system(relink), folder));
}

/* `libc` and `loader` are paths of the source system. */
static bool put_glibc(struct pt_relink *relink, const char *libc, const char *loader,
                      struct pt_error *err)
{
    struct pt_arena *arena = relink->arena;
    const struct pt_system *system = source_system(relink);
    const char *folder = pt_path_parent(arena, libc), *source = real_folder_of(relink, libc);
    if (!source)
        return pt_fail_errno(err, "reading %s", pt_system_path(system, libc));
    relink->glibc = pt_env_add_root(relink->env, PT_ROOT_GLIBC, "glibc", source);
    for (const struct pt_glibc_library *library = pt_glibc_libraries; library->soname; library++) {
        if (library->kind == PT_GLIBC_LOADER || library->kind == PT_GLIBC_SPLIT_OFF)
            continue;
        if (!put(relink, library->soname, pt_path_join(arena, folder, library->soname), err))
            return false;
    }
    const char *gconv = pt_system_beside_libc(system, folder, "gconv");
    if (!pt_is_folder(pt_system_path(system, gconv)))
        pt_warn("%s has no iconv modules to carry, so iconv will know few encodings but UTF-8",
                system->root);
    return put(relink, "gconv", gconv, err) && put_loader(relink, folder, loader, err) &&
           put_shim(relink, err) && put_unwinder(relink, folder, err) &&
           pt_carry_locales(relink->env, relink->glibc, system, err);
}

static bool runs_on_glibc(const struct pt_env *env, const struct pt_file *file)
{
    if (!pt_scan_is_loadable(env, file) || (file->root && file->root->kind == PT_ROOT_GLIBC))
        return false;
    const struct pt_elf_facts *facts = file->elf_on_disk;
    if (!facts->is_dynamic || facts->defect || !pt_elf_is_program(facts, file->entry.path))
        return false;
    return facts->interpreter.text && pt_is_loader_name(pt_path_name(facts->interpreter.text));
}

/* The laptop's libc, as a program loads it; NULL if it is no such program. */
static const char *libc_of(const struct pt_env *env, const struct pt_loader *loader,
                           const struct pt_file *file)
{
    if (!runs_on_glibc(env, file))
        return NULL;
    pt_outside_needs needs = pt_loader_outside_needs(loader, file->entry.path);
    pt_each(need, &needs)
        if (pt_equal(need->name, "libc.so.6"))
            return need->path;
    return NULL;
}

/* Whose glibc travels: the env's Python, or else its first program. NULL if none has one here. */
static const struct pt_file *choose_program(const struct pt_env *env,
                                            const struct pt_loader *loader)
{
    const struct pt_file *python = env->python ? pt_env_find(env, env->python) : NULL;
    if (python && libc_of(env, loader, python))
        return python;
    pt_each(file, &env->files)
        if (libc_of(env, loader, *file))
            return *file;
    return NULL;
}

static void start_through_glibc(struct pt_relink *relink, struct pt_file *program)
{
    struct pt_arena *arena = relink->arena;
    const char *place = relink->glibc->place;
    struct pt_relinked *relinked = pt_relinked_get(relink, program);
    relinked->first_place = place;
    relinked->interpreter_place =
        pt_path_join(arena, place, pt_path_name(program->elf_as_shipped->interpreter.text));
    pt_strings_add(arena, &relinked->places, pt_path_join(arena, place, "fallback"));
    pt_strings names = { 0 };
    pt_push(arena, &names, SHIM_NAME);
    pt_relinked_add_needed(relink, program, names);
}

static bool put_laptop_glibc(struct pt_relink *relink, const struct pt_loader *loader,
                             struct pt_error *err)
{
    const struct pt_env *env = relink->env;
    const struct pt_file *program = choose_program(env, loader);
    if (program)
        return put_glibc(relink, libc_of(env, loader, program),
                         program->elf_on_disk->interpreter.text, err) ||
               pt_wrap(err, "carrying glibc");
    pt_error_set(err, PT_FAILED,
                 "--carry-glibc: %s has no program that runs on this machine's glibc", env->prefix);
    if (!env->arch || pt_equal(env->arch, relink->laptop->arch))
        return pt_hint(err, "Pack on a machine where the env runs, or without --carry-glibc.");
    return pt_hint(err, "It is for %s: use --carry-glibc=ROOT, where ROOT is a conda env with %s.",
                   env->arch, pt_sysroot_package(relink->arena, env->arch));
}

static bool put_named_glibc(struct pt_relink *relink, struct pt_error *err)
{
    const struct pt_env *env = relink->env;
    const struct pt_system *system = source_system(relink);
    if (relink->glibc) {
        if (pt_equal(relink->glibc->source, real_folder_of(relink, system->libc_path)))
            return true;
        pt_error_set(err, PT_USAGE,
                     "--carry-glibc: %s already carries a glibc, and its programs "
                     "cannot be given another",
                     env->prefix);
        return pt_hint(err, "Keep it with a bare --carry-glibc, or pack the original env.");
    }
    pt_each(file, &env->files) {
        if (runs_on_glibc(env, *file))
            return put_glibc(relink, system->libc_path, pt_standard_loader(system->arch), err) ||
                   pt_wrap(err, "carrying the glibc of %s", system->root);
    }
    pt_error_set(err, PT_FAILED, "--carry-glibc: %s has no program that runs on glibc",
                 env->prefix);
    return pt_hint(err, "Only the env's own programs start a carried glibc: pack without it.");
}

bool pt_plan_glibc(struct pt_relink *relink, const struct pt_loader *loader, struct pt_error *err)
{
    struct pt_env *env = relink->env;
    /* An env that we unpacked may have brought one already. */
    pt_each(root, &env->roots) {
        if ((*root)->kind == PT_ROOT_GLIBC)
            relink->glibc = *root;
    }
    if (relink->options.glibc_root) {
        if (!put_named_glibc(relink, err))
            return false;
    } else if (!relink->glibc && !put_laptop_glibc(relink, loader, err)) {
        return false;
    }
    if (!pt_scan_read(env, err))
        return false;
    pt_each(file, &env->files) {
        if (runs_on_glibc(env, *file))
            start_through_glibc(relink, *file);
    }
    return true;
}
