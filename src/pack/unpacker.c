#include "unpacker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/bundle/output.h"
#include "ptpack/bundle/own_output.h"
#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/format/layout.h"
#include "ptpack/system/installed.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

#define HOW_TO_GET_ONE                                                                             \
    "Install ptpack from a release's files, or name a ptunpack for %s in PTPACK_UNPACKER."

/* The one for this machine's architecture, unless the user has named another. */
static const char *unpacker_path(struct pt_arena *arena)
{
    const char *chosen = getenv("PTPACK_UNPACKER");
    if (chosen && *chosen)
        return pt_absolute_path(arena, chosen);
    return pt_installed_beside(arena, "ptunpack");
}

static const struct pt_elf_facts *read_program(struct pt_arena *arena, const char *path)
{
    pt_auto(fd) int fd = pt_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return fd < 0 ? NULL : pt_elf_read_outline(arena, fd);
}

static bool is_foreign(struct pt_arena *arena, const char *path, const char *arch)
{
    const struct pt_elf_facts *facts = arch ? read_program(arena, path) : NULL;
    return facts && !facts->defect && !pt_equal(pt_elf_arch(facts), arch);
}

static bool is_native(struct pt_arena *arena, const char *path, const char *arch)
{
    const struct pt_elf_facts *facts = read_program(arena, path);
    return facts && !facts->defect && pt_equal(pt_elf_arch(facts), arch);
}

/* NULL if all that we have are for other architectures. */
static const char *choose(struct pt_arena *arena, const char *arch)
{
    const char *first = unpacker_path(arena);
    if (!is_foreign(arena, first, arch))
        return first;
    const char *const others[] = { pt_installed_beside(arena, "ptunpack"),
                                   pt_installed_for_arch(arena, arch, "ptunpack") };
    for (size_t i = 0; i < PT_COUNT(others); i++)
        if (is_native(arena, others[i], arch))
            return others[i];
    return NULL;
}

const char *pt_unpacker_arch(const struct pt_manifest *manifest)
{
    return manifest->needs.arch ?: manifest->target ? manifest->target->arch : NULL;
}

bool pt_unpacker_require(struct pt_arena *arena, const char *arch, struct pt_error *err)
{
    if (choose(arena, arch))
        return true;
    pt_error_set(err, PT_FAILED,
                 "a .run file starts with a ptunpack for %s, and this ptpack has none", arch);
    return pt_hint(err, HOW_TO_GET_ONE, arch);
}

bool pt_unpacker_add(struct pt_env *env, const char *arch, struct pt_error *err)
{
    const char *path = choose(env->arena, arch);
    if (!path) {
        struct pt_file *stale = pt_env_find(env, PT_UNPACKER_PATH);
        if (stale)
            pt_env_drop(env, stale);
        return true;
    }
    struct pt_file *file = pt_env_put_file(env, NULL, PT_UNPACKER_PATH, path, err);
    if (!file) {
        pt_error_prepend(err, "looking for the ptunpack that travels with the bundle");
        return pt_hint(err, "Keep it beside ptpack, or name it in PTPACK_UNPACKER.");
    }
    file->entry.mode = 0755;
    file->planned = true;
    return true;
}

void pt_unpacker_warn_if_unfit(const struct pt_env *env, const char *arch)
{
    const struct pt_file *file = pt_env_find(env, PT_UNPACKER_PATH);
    if (!file) {
        pt_warn("no ptunpack travels, as this ptpack has none for %s, and the cluster needs one to "
                "unpack or relocate the env. " HOW_TO_GET_ONE,
                arch, arch);
        return;
    }
    const struct pt_elf_facts *facts = read_program(env->arena, file->source);
    if (!facts || facts->defect || facts->interpreter.text)
        pt_warn("%s is not a static program, so it may not start on the cluster; "
                "name a static ptunpack in PTPACK_UNPACKER",
                file->source);
    const char *chosen = getenv("PTPACK_UNPACKER");
    if (chosen && is_foreign(env->arena, chosen, arch))
        pt_note("PTPACK_UNPACKER is not for %s, so %s travels instead", arch, file->source);
}

/* PTPACK_UNPACKER may name any program. */
static bool is_chosen_unpacker(const char *path, size_t size)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(buffer) struct pt_buffer found = { 0 };
    pt_auto(buffer) struct pt_buffer ours = { 0 };
    struct pt_error ignored;
    return pt_read_file(AT_FDCWD, unpacker_path(arena), size, &ours, &ignored) &&
           pt_read_file(AT_FDCWD, path, ours.size, &found, &ignored) && ours.size == found.size &&
           memcmp(ours.bytes, found.bytes, ours.size) == 0;
}

bool pt_unpacker_may_replace(const char *path)
{
    struct stat status;
    if (lstat(path, &status) < 0)
        return true;
    pt_auto(fd) int fd = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    struct pt_error ignored;
    bool is_unpacker;
    return fd >= 0 && pt_recognize_unpacker(fd, (uint64_t)status.st_size, &is_unpacker, &ignored) &&
           (is_unpacker || is_chosen_unpacker(path, (size_t)status.st_size));
}

bool pt_unpacker_copy(const struct pt_env *env, int out, struct pt_error *err)
{
    pt_auto(fd) int in = pt_file_open(pt_env_find(env, PT_UNPACKER_PATH), err);
    return in >= 0 && pt_copy(in, out, err);
}

/* Bundles may be written into the very folder that ptpack is installed in. */
static bool is_installed(struct pt_arena *arena, const char *path)
{
    const char *real = pt_real_path(arena, path);
    return real && (pt_equal(real, pt_real_path(arena, unpacker_path(arena))) ||
                    pt_equal(real, pt_real_path(arena, pt_installed_beside(arena, "ptunpack"))));
}

/* With none of our own to put there, the user must still not take a wrong one along. */
static bool clear_place(struct pt_arena *arena, const char *path, const char *arch,
                        const char **to_take, struct pt_error *err)
{
    bool is_unpacker = pt_unpacker_may_replace(path);
    *to_take = is_unpacker && is_native(arena, path, arch) ? path : NULL;
    if (!is_foreign(arena, path, arch))
        return true;
    if (!is_unpacker || is_installed(arena, path)) {
        pt_warn("%s is not for %s; do not take it to the cluster", path, arch);
        return true;
    }
    if (unlink(path) < 0)
        return pt_fail_errno(err, "removing %s, which is not for %s", path, arch);
    pt_warn("removed %s, which an earlier pack left and is not for %s", path, arch);
    return true;
}

bool pt_unpacker_put_beside(const struct pt_env *env, const char *arch, const char *path,
                            bool force, const char **to_take, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    const struct pt_file *file = pt_env_find(env, PT_UNPACKER_PATH);
    if (!file)
        return clear_place(arena, path, arch, to_take, err);
    const char *original = pt_real_path(arena, file->source);
    *to_take = path;
    if (pt_equal(pt_real_path(arena, path), original))
        return true;
    bool was_foreign = is_foreign(arena, path, arch);
    if (was_foreign && is_installed(arena, path)) {
        pt_warn("%s is not for %s; take %s to the cluster instead", path, arch, original);
        *to_take = original;
        return true;
    }
    if (!force && !pt_unpacker_may_replace(path)) {
        pt_warn("%s is not our unpacker, and only -f replaces it; take %s to the cluster instead",
                path, original);
        *to_take = original;
        return true;
    }
    pt_auto(output) struct pt_output *copy = pt_output_new(arena, path, true, err);
    if (!copy || !pt_output_begin(copy, 0777, err))
        return false;
    if (!pt_unpacker_copy(env, copy->fd, err))
        return pt_wrap(err, "%s", path);
    if (!pt_output_publish(copy, err))
        return false;
    if (was_foreign)
        pt_warn("%s is now for %s, and no longer serves earlier bundles in its folder", path, arch);
    return true;
}
