#include "files.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/trace/gpu_device.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    SHEBANG_LIMIT = 256, /* the kernel's */
    MAX_INTERPRETERS = 5,
};

/* These lead somewhere else for each process. */
static bool is_own_to_process(const char *path)
{
    return pt_path_below(path, "/proc") || pt_path_below(path, "/dev/fd") ||
           pt_starts_with(path, "/dev/std");
}

/* The path without "." and "..", if it then still leads to `real`. */
static const char *as_spelt(struct pt_arena *arena, const char *path, const char *real)
{
    const char *folded = pt_path_fold(arena, path);
    if (!*path || is_own_to_process(folded))
        return real;
    if (!strstr(path, "/..") || pt_equal(folded, real) ||
        pt_equal(pt_real_path(arena, folded), real))
        return folded;
    const char *folder = pt_real_path(arena, pt_path_parent(arena, path));
    return folder ? pt_path_fold(arena, pt_path_join(arena, folder, pt_path_name(path))) : real;
}

/* Resolves all but the last component. */
static const char *in_real_folder(struct pt_arena *arena, const char *path)
{
    char *bare = pt_strdup(arena, path);
    for (size_t length = strlen(bare); length > 1 && bare[length - 1] == '/'; length--)
        bare[length - 1] = '\0';
    const char *folder = pt_real_path(arena, pt_path_parent(arena, bare));
    return pt_path_fold(arena, folder ? pt_path_join(arena, folder, pt_path_name(bare)) : bare);
}

static bool is_loader_cache(const char *path)
{
    return pt_ends_with(path, "/ld.so.cache");
}

void pt_saw_open(struct pt_notes *notes, struct pt_tracee *tracee, int fd)
{
    struct pt_arena *arena = notes->scratch;
    const struct pt_pending_call *call = &tracee->pending;
    const char *real = pt_tracee_fd_path(arena, tracee, fd);
    struct stat status;
    if (!real || call->flags & O_PATH || stat(pt_tracee_fd_link(arena, tracee, fd), &status) < 0)
        return;
    const char *path = as_spelt(arena, call->path, real);
    struct pt_last_open *last = &tracee->last_open;
    last->follows_loader_cache = is_loader_cache(last->path);
    last->is_path_on_stack = call->is_path_on_stack;
    snprintf(last->path, sizeof last->path, "%s", path);
    snprintf(last->real, sizeof last->real, "%s", real);

    if (pt_is_gpu_device(real))
        notes->run->trace.used_gpu = true;
    if (!S_ISREG(status.st_mode))
        return;
    bool is_made = call->flags & O_TRUNC || (call->flags & O_CREAT && !call->existed);
    if (is_made || (call->flags & O_ACCMODE) != O_RDONLY)
        pt_note_written(notes, real, is_made);
    if ((call->flags & O_ACCMODE) != O_WRONLY)
        pt_note_read(notes, path, real);
}

void pt_saw_listing(struct pt_notes *notes, const struct pt_tracee *tracee, int fd)
{
    const char *real = pt_tracee_fd_path(notes->scratch, tracee, fd);
    if (real)
        pt_note_listed(
            notes, pt_equal(real, tracee->last_open.real) ? tracee->last_open.path : real, real);
}

/*
 * The loader builds each candidate of a search on its stack, whereas a path that it was given, or
 * found in its cache, is on the heap. The cache is mapped from the first search that needs it until
 * dlopen() returns.
 */
static bool was_searched_for(struct pt_arena *arena, const struct pt_tracee *tracee)
{
    const struct pt_last_open *last = &tracee->last_open;
    if (last->is_path_on_stack || last->follows_loader_cache)
        return true;
    /* Reading the mappings is slow, and the cache holds only such names. */
    const char *name = pt_path_name(last->path);
    if (!pt_starts_with(name, "lib") && !pt_starts_with(name, "ld-"))
        return false;
    const char *mappings = pt_read_text(arena, AT_FDCWD, pt_tracee_file(arena, tracee, "maps"));
    return mappings && strstr(mappings, "/ld.so.cache\n");
}

void pt_saw_code_mapping(struct pt_notes *notes, const struct pt_tracee *tracee, int fd)
{
    struct pt_arena *scratch = notes->scratch;
    const char *real = pt_tracee_fd_path(scratch, tracee, fd);
    if (!real || pt_equal(real, "/dev/zero"))
        return;
    bool is_last = pt_equal(real, tracee->last_open.real);
    const char *path = is_last ? tracee->last_open.path : real;
    const char *program = pt_tracee_program(scratch, tracee);
    bool by_name = is_last && was_searched_for(scratch, tracee);
    pt_note_library(notes, &(struct pt_traced_library){ path, real, program, by_name });
}

void pt_saw_new_folder(struct pt_notes *notes, const struct pt_tracee *tracee)
{
    if (*tracee->pending.path)
        pt_note_written(notes, in_real_folder(notes->scratch, tracee->pending.path), true);
}

void pt_saw_new_name(struct pt_notes *notes, const struct pt_tracee *tracee)
{
    struct pt_arena *arena = notes->scratch;
    const struct pt_pending_call *call = &tracee->pending;
    if (!*call->new_path)
        return;
    const char *real = in_real_folder(arena, call->new_path);
    /* Whatever is read under the new name had to be there under the old one. */
    if (*call->path && !is_own_to_process(call->path)) {
        const char *old = in_real_folder(arena, call->path);
        if (pt_is_folder(real)) {
            pt_note_moved_folder(notes, old, real);
            return;
        }
        pt_note_read(notes, old, old);
    }
    pt_note_written(notes, real, true);
}

/* The path as we can reach it, should the tracee be in a sandbox. */
static const char *from_outside(struct pt_arena *arena, const struct pt_tracee *tracee,
                                const char *path)
{
    return pt_format(arena, "%s%s", pt_tracee_file(arena, tracee, "root"), path);
}

/* The absolute path that a script's first line names, or NULL. */
static const char *interpreter_of(struct pt_arena *arena, const struct pt_tracee *tracee,
                                  const char *path)
{
    char line[SHEBANG_LIMIT + 1] = { 0 };
    const char *script = from_outside(arena, tracee, path);
    pt_auto(fd) int fd = pt_is_file(script) ? open(script, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0 || read(fd, line, SHEBANG_LIMIT) < 2 || !pt_starts_with(line, "#!"))
        return NULL;
    const char *word = line + 2 + strspn(line + 2, " \t");
    const char *name = pt_memdup(arena, word, strcspn(word, " \t\n"));
    if (*name == '/')
        return name;
    const char *folder = pt_tracee_fd_path(arena, tracee, AT_FDCWD);
    return *name && folder ? pt_path_join(arena, folder, name) : NULL;
}

void pt_saw_exec(struct pt_notes *notes, const struct pt_tracee *tracee)
{
    struct pt_arena *arena = notes->scratch;
    const char *running = pt_tracee_program(arena, tracee), *path = tracee->pending.path,
               *real = NULL;
    size_t count = 0;
    for (; path && *path && !is_own_to_process(path) && count <= MAX_INTERPRETERS; count++) {
        real = pt_real_path(arena, path) ?: pt_path_fold(arena, path);
        pt_note_program(notes, as_spelt(arena, path, real), real, count > 0);
        path = pt_equal(real, running) ? NULL : interpreter_of(arena, tracee, path);
    }
    /* It was started by its descriptor, or binfmt_misc chose it. */
    if (!pt_equal(real, running) && !is_own_to_process(running) &&
        !pt_ends_with(running, " (deleted)"))
        pt_note_program(notes, running, running, count > 0);
}

void pt_saw_failed_lookup(struct pt_notes *notes, const struct pt_tracee *tracee, bool is_exec)
{
    struct pt_arena *arena = notes->scratch;
    const char *path = tracee->pending.path;
    if (!notes->notes_missing || !*path)
        return;
    /* The path itself may be there, and lead to something that is not. */
    const char *interpreter = is_exec ? interpreter_of(arena, tracee, path) : NULL;
    pt_note_missing(notes, pt_path_fold(arena, interpreter ?: path));
    const char *target = pt_read_link(arena, AT_FDCWD, from_outside(arena, tracee, path));
    if (target && *target != '/')
        target = pt_path_join(arena, pt_path_parent(arena, path), target);
    if (target)
        pt_note_missing(notes, pt_path_fold(arena, target));
}
