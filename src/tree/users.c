#include "ptpack/tree/users.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "in_use.h"
#include "listing.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/table.h"

enum {
    PROC_FILE_LIMIT = 256 * PT_MIB,
    MOST_ROUNDS = 8,
    EXEC_PAUSES = 100,
    RESERVATION_PAUSES = 1000,
};

static const struct timespec short_pause = { .tv_nsec = 10000000 };

/* Generations share their files, so a tree is told by the path to a file and not by its inode. */
struct search {
    struct pt_arena *arena;
    int tree;
    const char *real_path;
    const char *ending;  /* a slash and the tree's name */
    const char *process; /* /proc/PID */
};

static const char *proc_path(const struct search *search, const char *name)
{
    return pt_path_join(search->arena, search->process, name);
}

/* The process may know it through a symlink, or through the mounts of a container. */
static bool is_the_tree(const struct search *search, const char *path)
{
    return pt_equal(path, search->real_path) || pt_is_same_file(search->tree, path) ||
           pt_is_same_file(search->tree,
                           pt_format(search->arena, "%s/root%s", search->process, path));
}

/* Whether the text has a path in the tree: alone, in a list, or after an option or a name. */
static bool names_tree(const struct search *search, const char *text)
{
    for (const char *at = text; (at = strstr(at, search->ending)); at++) {
        const char *end = at + strlen(search->ending);
        if (isalnum((unsigned char)*end) || *end == '-' || *end == '.')
            continue;
        for (const char *start = text; start <= at; start++)
            if (*start == '/' && (start == text || strchr("=: \"'", start[-1])) &&
                is_the_tree(search, pt_memdup(search->arena, start, (size_t)(end - start))))
                return true;
    }
    return false;
}

static bool link_names_tree(const struct search *search, const char *name)
{
    const char *target = pt_read_link(search->arena, AT_FDCWD, proc_path(search, name));
    return target && names_tree(search, target);
}

/* The parts of one of the process's files; none if it may not be read. */
static pt_strings read_parts(const struct search *search, const char *name, char separator)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    struct pt_error ignored;
    pt_read_file(AT_FDCWD, proc_path(search, name), PROC_FILE_LIMIT, &text, &ignored);
    pt_strings parts = { 0 };
    for (size_t at = 0; at < text.size;) {
        const char *end = memchr(text.bytes + at, separator, text.size - at);
        size_t size = end ? (size_t)(end - text.bytes) - at : text.size - at;
        pt_push(search->arena, &parts, pt_memdup(search->arena, text.bytes + at, size));
        at += size + 1;
    }
    return parts;
}

static bool any_names_tree(const struct search *search, const pt_strings *texts)
{
    pt_each(text, texts)
        if (!pt_starts_with(*text, "OLDPWD=") && names_tree(search, *text))
            return true;
    return false;
}

static bool has_open(const struct search *search)
{
    pt_strings numbers = pt_list_folder(search->arena, AT_FDCWD, proc_path(search, "fd"));
    pt_each(number, &numbers)
        if (link_names_tree(search, pt_path_join(search->arena, "fd", *number)))
            return true;
    return false;
}

/* In the middle of an exec, a process has a program, but no arguments or variables yet. */
static bool was_told_of_tree(const struct search *search)
{
    for (int pauses = 0;; pauses++) {
        pt_strings arguments = read_parts(search, "cmdline", '\0');
        pt_strings variables = read_parts(search, "environ", '\0');
        if (any_names_tree(search, &arguments) || any_names_tree(search, &variables))
            return true;
        bool has_finished_exec = arguments.count && (variables.count || pauses);
        if (has_finished_exec || pauses == EXEC_PAUSES ||
            !pt_read_link(search->arena, AT_FDCWD, proc_path(search, "exe")))
            return false;
        nanosleep(&short_pause, NULL);
    }
}

/* A container may see it under any name. */
static bool has_mounted(const struct search *search)
{
    enum {
        SOURCE = 3,
        MOUNT_POINT = 4
    };
    pt_strings lines = read_parts(search, "mountinfo", '\n');
    pt_each(line, &lines) {
        pt_strings fields = pt_split(search->arena, *line, ' ');
        if (fields.count > MOUNT_POINT && pt_ends_with(fields.items[SOURCE], search->ending) &&
            is_the_tree(search, fields.items[MOUNT_POINT]))
            return true;
    }
    return false;
}

/* `run` has the tree open, then in its arguments, then in its variables; we look in that order. */
static bool is_user(const struct search *search)
{
    if (has_open(search) || was_told_of_tree(search) || link_names_tree(search, "cwd") ||
        link_names_tree(search, "exe"))
        return true;
    pt_strings mappings = read_parts(search, "maps", '\n');
    return any_names_tree(search, &mappings) || has_mounted(search);
}

static const char *describe_if_user(struct search search, const char *pid)
{
    struct pt_arena *lasting = search.arena;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    search.arena = work;
    search.process = pt_path_join(work, "/proc", pid);
    if (!is_user(&search))
        return NULL;
    pt_strings name = read_parts(&search, "comm", '\n');
    return pt_format(lasting, "process %s (%s)", pid, name.count ? name.items[0] : "?");
}

/* It looks again for new ones, as a process may leave a child and end before its turn. */
static const char *find_process(const struct search *search, const char *own_pid)
{
    struct pt_table seen = { 0 };
    pt_table_put(search->arena, &seen, own_pid, own_pid);
    for (size_t round = 0, known = 0; round < MOST_ROUNDS && known < seen.count; round++) {
        known = seen.count;
        pt_strings names = pt_list_folder(search->arena, AT_FDCWD, "/proc");
        pt_each(pid, &names) {
            if (!isdigit((unsigned char)**pid) || pt_table_get(&seen, *pid))
                continue;
            pt_table_put(search->arena, &seen, *pid, *pid);
            const char *user = describe_if_user(*search, *pid);
            if (user)
                return user;
        }
    }
    return NULL;
}

/* For the processes that /proc does not show us. A file with other links may be open by those. */
static const char *find_open_file(const struct search *search)
{
    if (!pt_is_on_local_disk(search->tree))
        return NULL;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_listing listing;
    struct pt_error ignored;
    if (!pt_list_tree(work, search->tree, &(pt_entries){ 0 }, &listing, &ignored))
        return NULL;
    pt_each(found, &listing) {
        if (!S_ISREG(found->mode))
            continue;
        pt_auto(fd) int fd =
            openat(search->tree, found->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        struct stat status;
        if (fd >= 0 && fstat(fd, &status) == 0 && status.st_nlink == 1 && pt_is_open_elsewhere(fd))
            return pt_format(search->arena, "a process that has %s open", found->path);
    }
    return NULL;
}

bool pt_tree_find_user(struct pt_arena *arena, const char *path, const char **user,
                       struct pt_error *err)
{
    const char *own_pid = pt_read_link(arena, AT_FDCWD, "/proc/self");
    if (!own_pid)
        return pt_fail_errno(err, "cannot tell who uses %s: /proc/self", path);
    const char *real_path = pt_real_path(arena, path);
    pt_auto(fd) int tree = real_path ? open(real_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (tree < 0)
        return pt_fail_errno(err, "%s", path);
    const struct search search = {
        .arena = arena, .tree = tree, .real_path = real_path, .ending = strrchr(real_path, '/')
    };
    *user = find_process(&search, own_pid) ?: find_open_file(&search);
    return true;
}

/* Where there is no flock, or the reservation outlasts our patience, the open folder shows in
 * /proc. */
int pt_tree_hold(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    for (int pauses = 0; pauses < RESERVATION_PAUSES; pauses++) {
        if (flock(folder, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        nanosleep(&short_pause, NULL);
    }
    if (!pt_is_same_file(folder, path))
        pt_fd_drop(&folder);
    return folder;
}

bool pt_tree_reserve(int folder)
{
    return flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}
