/* --carry-glibc: the laptop's loader and glibc as a root, and every program started through it. */
#include <string.h>

#include "glibc_shim.h"
#include "locales.h"
#include "plan.h"
#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/scan/scan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

#define SHIM_NAME "libptpack-glibc.so"

/*
 * Whatever is loaded later, through a RUNPATH, LD_LIBRARY_PATH or the host's cache, could find the
 * host's build of these. So each program has ours loaded from the start.
 */
static const char *const siblings[] = {
    "libanl.so.1",     "libdl.so.2",     "libm.so.6",  "libmvec.so.1", "libnsl.so.1",
    "libpthread.so.0", "libresolv.so.2", "librt.so.1", "libutil.so.1",
};

/* Other NSS modules (sss, ldap) are the host's: they speak to its daemons, and fit any glibc. */
static const char *const on_demand[] = {
    "libBrokenLocale.so.1", "libthread_db.so.1", "libnss_compat.so.2",
    "libnss_dns.so.2",      "libnss_files.so.2", "libnss_hesiod.so.2",
};

static bool put(struct pt_relink *relink, const char *name, const char *source,
                struct pt_error *err)
{
    const char *path = pt_path_join(relink->arena, relink->glibc->place, name);
    if (pt_is_folder(source))
        return pt_env_put_tree(relink->env, relink->glibc, path, source, err);
    return !pt_is_file(source) || pt_env_put_file(relink->env, relink->glibc, path, source, err);
}

/* Each of these that the laptop has. */
static bool put_all(struct pt_relink *relink, const char *const *names, size_t count,
                    struct pt_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!put(relink, names[i], pt_path_join(relink->arena, relink->glibc->source, names[i]),
                 err))
            return false;
    }
    return true;
}

/*
 * A loader built for a multiarch layout never looks in /usr/lib64, where clusters keep the GPU
 * driver and their NSS modules. That takes the place of the first of its last-resort folders, which
 * the second repeats; slashes fill it up, as the loader knows each one's length.
 */
static void add_lib64(struct pt_arena *arena, struct pt_buffer *loader, const char *libc_folder)
{
    static const char lib64[] = "/usr/lib64/";
    const char *triplet = pt_path_name(libc_folder);
    const char *folders = pt_format(arena, "/lib/%s/%c/usr/lib/%s/", triplet, '\0', triplet);
    size_t first_size = strlen(folders), size = 2 * first_size + strlen("/usr") + 2;
    char *end = loader->bytes + loader->size;
    for (char *at = loader->bytes;
         first_size >= strlen(lib64) && (at = memmem(at, (size_t)(end - at), folders, size));)
        memcpy(memset(at, '/', first_size), lib64, sizeof lib64 - 1);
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
    file->elf = pt_elf_read(relink->arena, fd);
    return file;
}

static bool put_loader(struct pt_relink *relink, const char *standard_path, struct pt_error *err)
{
    const char *name = pt_path_name(standard_path);
    const char *beside_libc = pt_path_join(relink->arena, relink->glibc->source, name);
    pt_auto(buffer) struct pt_buffer loader = { 0 };
    if (!pt_read_file(AT_FDCWD, pt_is_file(beside_libc) ? beside_libc : standard_path, 64 * PT_MIB,
                      &loader, err))
        return false;
    add_lib64(relink->arena, &loader, relink->glibc->source);
    return put_elf(relink, name, loader.bytes, loader.size, err);
}

static bool put_shim(struct pt_relink *relink, struct pt_error *err)
{
    struct pt_file *shim = put_elf(relink, SHIM_NAME, pt_glibc_shim, pt_glibc_shim_size, err);
    if (!shim)
        return false;
    pt_strings names = { 0 };
    for (size_t i = 0; i < PT_COUNT(siblings); i++) {
        if (pt_env_find(relink->env,
                        pt_path_join(relink->arena, relink->glibc->place, siblings[i])))
            pt_push(relink->arena, &names, siblings[i]);
    }
    pt_relinked_add_needed(relink, shim, names);
    return true;
}

static bool put_glibc(struct pt_relink *relink, const char *libc, const char *loader,
                      struct pt_error *err)
{
    static const char *const core[] = { "libc.so.6", "gconv" };
    struct pt_arena *arena = relink->arena;
    const char *folder = pt_real_path(arena, pt_path_parent(arena, libc));
    if (!folder)
        return pt_fail_errno(err, "reading %s", libc);
    relink->glibc = pt_env_add_root(relink->env, PT_ROOT_GLIBC, "glibc", folder);
    /* Where /lib is a folder of its own, the modules are still below /usr. */
    if (!pt_is_folder(pt_path_join(arena, folder, "gconv")) &&
        !put(relink, "gconv", pt_format(arena, "/usr%s/gconv", folder), err))
        return false;
    return put_all(relink, core, PT_COUNT(core), err) &&
           put_all(relink, siblings, PT_COUNT(siblings), err) &&
           put_all(relink, on_demand, PT_COUNT(on_demand), err) &&
           put_loader(relink, loader, err) &&
           pt_carry_locales(relink->env, relink->glibc, "/usr/lib/locale", err) &&
           put_shim(relink, err);
}

static bool runs_on_glibc(const struct pt_env *env, const struct pt_file *file)
{
    return file->elf && file->elf->is_dynamic && !file->elf->defect && pt_is_program(file) &&
           pt_is_loader_name(pt_path_name(file->elf->interpreter.text)) &&
           !(file->root && file->root->kind == PT_ROOT_GLIBC) && pt_scan_is_loadable(env, file);
}

/* That of the env's Python, or else of its first program. */
static const struct pt_outside_need *find_libc(const struct pt_env *env,
                                               const pt_outside_needs *needs)
{
    const struct pt_outside_need *found = NULL;
    pt_each(need, needs) {
        if (pt_equal(need->soname, "libc.so.6") && need->laptop_path &&
            runs_on_glibc(env, need->file) &&
            (!found || pt_equal(need->file->entry.path, env->python)))
            found = need;
    }
    return found;
}

/* glibc opens it by name to end a thread, and aborts if it is missing. */
static bool put_unwinder(struct pt_relink *relink, struct pt_error *err)
{
    static const char name[] = "libgcc_s.so.1";
    const char *path = pt_path_join(relink->arena, relink->glibc->source, name);
    return !pt_is_file(path) ||
           put(relink, pt_path_join(relink->arena, "fallback", name), path, err);
}

static void start_through_glibc(struct pt_relink *relink, struct pt_file *program)
{
    struct pt_arena *arena = relink->arena;
    const char *place = relink->glibc->place;
    struct pt_relinked *relinked = pt_relinked_get(relink, program);
    relinked->first_place = place;
    relinked->interpreter_place =
        pt_path_join(arena, place, pt_path_name(program->elf->interpreter.text));
    pt_strings_add(arena, &relinked->places, pt_path_join(arena, place, "fallback"));
    pt_strings names = { 0 };
    pt_push(arena, &names, SHIM_NAME);
    pt_relinked_add_needed(relink, program, names);
}

bool pt_plan_glibc(struct pt_relink *relink, const pt_outside_needs *needs, struct pt_error *err)
{
    struct pt_env *env = relink->env;
    /* An env that we unpacked may have brought one already. */
    pt_each(root, &env->roots) {
        if ((*root)->kind == PT_ROOT_GLIBC)
            relink->glibc = *root;
    }
    if (!relink->glibc) {
        const struct pt_outside_need *libc = find_libc(env, needs);
        if (!libc) {
            pt_error_set(err, PT_FAILED,
                         "--carry-glibc: %s has no program that runs on this machine's glibc",
                         env->prefix);
            return pt_hint(err, "Pack on a machine where the env runs, or without --carry-glibc.");
        }
        if (!put_glibc(relink, libc->laptop_path, libc->file->elf->interpreter.text, err) ||
            !put_unwinder(relink, err))
            return pt_wrap(err, "carrying glibc");
    }
    if (!pt_scan_read(env, err))
        return false;
    pt_each(file, &env->files) {
        if (runs_on_glibc(env, *file))
            start_through_glibc(relink, *file);
    }
    return true;
}
