#include "unpacker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/env/earlier_output.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

static const char *unpacker_path(struct pt_arena *arena)
{
    const char *chosen = getenv("PTPACK_UNPACKER");
    if (chosen && *chosen)
        return pt_absolute_path(arena, chosen);
    const char *self = pt_real_path(arena, "/proc/self/exe");
    return pt_path_join(arena, self ? pt_path_parent(arena, self) : "", "ptunpack");
}

bool pt_unpacker_add(struct pt_env *env, struct pt_error *err)
{
    struct pt_file *file =
        pt_env_put_file(env, NULL, PT_UNPACKER_PATH, unpacker_path(env->arena), err);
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
    pt_auto(fd) int fd = open(file->source, O_RDONLY | O_CLOEXEC);
    const struct pt_elf_facts *facts = fd < 0 ? NULL : pt_elf_read(env->arena, fd);
    if (!facts || facts->defect || facts->interpreter.text)
        pt_warn("%s is not a static program, so it may not start on the cluster; "
                "name a static ptunpack in PTPACK_UNPACKER",
                file->source);
    else if (arch && !pt_equal(pt_elf_arch(facts), arch))
        pt_warn("%s is for %s and the env is for %s; build ptunpack for %s and name it in "
                "PTPACK_UNPACKER",
                file->source, pt_elf_arch(facts), arch, arch);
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
