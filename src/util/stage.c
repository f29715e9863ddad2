#include "ptpack/util/stage.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "ptpack/util/fatal.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

enum {
    ABANDONED_AFTER_SECONDS = 24 * 60 * 60,
    ATTEMPTS = 8,
};

#define STAGE_MARK ".ptpack-stage."

/* A stage is named .NAME.ptpack-stage.HOST.PID.RANDOM, and its owner holds a lock on it. */
struct pt_stage {
    struct pt_arena *arena;
    const char *path;
    int lock;
};

static const char *name_start(struct pt_arena *arena, const char *destination)
{
    return pt_format(arena, ".%.128s" STAGE_MARK, pt_path_name(destination));
}

bool pt_is_stage_name(const char *name)
{
    return *name == '.' && strstr(name, STAGE_MARK);
}

static const char *host_label(struct pt_arena *arena)
{
    struct utsname host;
    uname(&host);
    host.nodename[strcspn(host.nodename, "./")] = '\0';
    return pt_format(arena, "%s.", host.nodename);
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* `owner` is the name from HOST on. If the answer is yes, we may now hold the lock. */
static bool is_abandoned(int folder, const char *owner, const char *this_host)
{
    struct stat status;
    if (fstat(folder, &status) < 0 || status.st_uid != geteuid())
        return false;
    /* Locks may be local to a node (Lustre's localflock), so for other hosts only age tells. */
    if (!pt_starts_with(owner, this_host))
        return time(NULL) - status.st_mtime > ABANDONED_AFTER_SECONDS;
    if (flock(folder, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return false;
    /* The file system has no locks. In containers, the dead run may have had our own PID. */
    pid_t pid = (pid_t)strtol(owner + strlen(this_host), NULL, 10);
    return pid <= 0 || pid == getpid() || (kill(pid, 0) < 0 && errno == ESRCH);
}

void pt_stage_sweep_with(const char *destination, pt_stage_recover_fn *recover, void *context)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *parent = pt_path_parent(arena, pt_absolute_path(arena, destination));
    const char *start = name_start(arena, destination), *host = host_label(arena);
    pt_strings names = pt_list_folder(arena, AT_FDCWD, parent);
    pt_each(name, &names) {
        if (!pt_starts_with(*name, start))
            continue;
        const char *path = pt_path_join(arena, parent, *name);
        pt_auto(fd) int folder = open_folder(path);
        if (folder < 0 || !is_abandoned(folder, *name + strlen(start), host))
            continue;
        if (recover)
            recover(context, path);
        struct pt_error err;
        if (!pt_remove_tree(AT_FDCWD, path, &err))
            pt_warn("cannot clear what an earlier run left: %s", err.message);
    }
}

void pt_stage_sweep(const char *destination)
{
    pt_stage_sweep_with(destination, NULL, NULL);
}

static bool create_locked(struct pt_stage *stage, const char *destination, struct pt_error *err)
{
    struct pt_arena *arena = stage->arena;
    const char *parent = pt_path_parent(arena, pt_absolute_path(arena, destination));
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        char *path = pt_format(arena, "%s/%s%s%d.XXXXXX", parent, name_start(arena, destination),
                               host_label(arena), (int)getpid());
        if (!pt_fatal_mkdtemp(path))
            return pt_fail_errno(err, "cannot write in %s", parent);
        /* Until it is locked, another run's sweep may take it for abandoned. */
        stage->lock = open_folder(path);
        if (stage->lock >= 0 &&
            (flock(stage->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
            pt_is_folder(path)) {
            stage->path = path;
            return true;
        }
        pt_fd_drop(&stage->lock);
        rmdir(path);
        pt_fatal_spare(path);
    }
    return pt_fail(err, PT_FAILED, "cannot keep a staging folder in %s", parent);
}

struct pt_stage *pt_stage_begin(const char *destination, struct pt_error *err)
{
    pt_stage_sweep(destination);
    pt_interrupt_defer();
    struct pt_arena *arena = pt_arena_new();
    struct pt_stage *stage = pt_new(arena, struct pt_stage);
    *stage = (struct pt_stage){ .arena = arena, .lock = -1 };
    if (!create_locked(stage, destination, err))
        pt_stage_drop(&stage);
    return stage;
}

const char *pt_stage_path(const struct pt_stage *stage)
{
    return stage->path;
}

void pt_stage_drop(struct pt_stage **stage)
{
    if (!*stage)
        return;
    struct pt_error err;
    if ((*stage)->path && !pt_remove_tree(AT_FDCWD, (*stage)->path, &err))
        pt_warn("cannot clean up: %s", err.message);
    if ((*stage)->path)
        pt_fatal_spare((*stage)->path);
    pt_fd_drop(&(*stage)->lock);
    struct pt_arena *arena = (*stage)->arena;
    pt_arena_drop(&arena);
    *stage = NULL;
    pt_interrupt_undefer();
}
