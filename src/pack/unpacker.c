#include "unpacker.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ptpack/bundle/trailer.h"
#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

enum {
    LARGEST_UNPACKER = 64 * PT_MIB,
};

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

/* Any version's, for any architecture. A .run file holds a user's env as well, so it is not. */
static bool is_unpacker_program(const struct pt_buffer *file)
{
    /* The first line of its --help, which every version has. */
    static const char purpose[] = "Make a bundle from ptpack work at any path on this machine.";
    return file->size > PT_TRAILER_SIZE && memcmp(file->bytes, ELFMAG, SELFMAG) == 0 &&
           memmem(file->bytes, file->size, purpose, sizeof purpose) &&
           !pt_trailer_has_magic((const uint8_t *)file->bytes + file->size - PT_TRAILER_SIZE);
}

bool pt_unpacker_may_replace(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(buffer) struct pt_buffer found = { 0 };
    pt_auto(buffer) struct pt_buffer ours = { 0 };
    struct pt_error ignored;
    struct stat status;
    if (lstat(path, &status) < 0)
        return true;
    if (!S_ISREG(status.st_mode) ||
        !pt_read_file(AT_FDCWD, path, LARGEST_UNPACKER, &found, &ignored))
        return false;
    if (is_unpacker_program(&found))
        return true;
    return pt_read_file(AT_FDCWD, unpacker_path(arena), found.size, &ours, &ignored) &&
           ours.size == found.size && memcmp(ours.bytes, found.bytes, ours.size) == 0;
}

bool pt_unpacker_copy(const struct pt_env *env, int out, struct pt_error *err)
{
    pt_auto(fd) int in = pt_file_open(pt_env_find(env, PT_UNPACKER_PATH), err);
    return in >= 0 && pt_copy(in, out, err);
}
