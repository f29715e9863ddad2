#include "ptpack/util/lock.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"

enum {
    DEAD_AFTER_SECONDS = 5,
};

/*
 * Where flock is refused, the holder is whoever created the claim PATH.N and keeps touching it.
 * Process IDs would not do, across hosts and containers. Waiters go on from a dead claim to N + 1
 * and leave it be, so that none can remove another's fresh one.
 */
struct pt_lock {
    struct pt_arena *arena;
    const char *path;
    int fd;
    bool locked;
    unsigned claims; /* our own and the dead ones before it */
    bool beating;
    pthread_t heart;
    sem_t over;
};

static const char *claim_path(const struct pt_lock *turn, unsigned number)
{
    return pt_format(turn->arena, "%s.%u", turn->path, number);
}

static void *beat(void *context)
{
    struct pt_lock *turn = context;
    struct timespec next;
    do {
        futimens(turn->fd, NULL);
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec++;
    } while (sem_timedwait(&turn->over, &next) < 0);
    return NULL;
}

static bool start_beating(struct pt_lock *turn, struct pt_error *err)
{
    /* Signals are for the main thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int result = pthread_create(&turn->heart, NULL, beat, turn);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    turn->beating = result == 0;
    errno = result;
    return turn->beating || pt_fail_errno(err, "starting a thread");
}

/* Waits until the claim is given up or dead, and tells which. */
static bool watch_claim(const char *path, bool *dead, struct pt_error *err)
{
    static const struct timespec pause = { .tv_nsec = 25000000 };
    time_t touched = 0;
    for (double since = pt_seconds(); pt_not_interrupted(err); nanosleep(&pause, NULL)) {
        /* Opening makes NFS ask the server. */
        pt_auto(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
        struct stat status;
        *dead = false;
        if (fd < 0 || fstat(fd, &status) < 0)
            return errno == ENOENT || errno == ESTALE || pt_fail_errno(err, "%s", path);
        if (status.st_mtime != touched)
            since = pt_seconds();
        touched = status.st_mtime;
        *dead = pt_seconds() - since > DEAD_AFTER_SECONDS;
        if (*dead)
            return true;
    }
    return false;
}

static bool take_by_claim(struct pt_lock *turn, struct pt_error *err)
{
    bool dead = false;
    for (unsigned number = 0;; number = dead ? number + 1 : 0) {
        const char *path = claim_path(turn, number);
        turn->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (turn->fd >= 0) {
            turn->claims = number + 1;
            return start_beating(turn, err);
        }
        if (errno != EEXIST)
            return pt_fail_errno(err, "creating %s", path);
        if (!watch_claim(path, &dead, err))
            return false;
    }
}

static bool take(struct pt_lock *turn, struct pt_error *err)
{
    while (pt_not_interrupted(err)) {
        turn->fd = open(turn->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (turn->fd < 0)
            return pt_fail_errno(err, "creating %s", turn->path);
        int problem = flock(turn->fd, LOCK_EX) == 0 ? 0 : errno;
        /* The holder before us removed the file, and another may have locked a new one. */
        turn->locked = !problem && pt_is_same_file(turn->fd, turn->path);
        if (turn->locked)
            return true;
        pt_fd_drop(&turn->fd);
        if (problem && problem != EINTR) {
            unlink(turn->path);
            return take_by_claim(turn, err);
        }
    }
    return false;
}

struct pt_lock *pt_lock_acquire(const char *path, struct pt_error *err)
{
    pt_interrupt_defer();
    struct pt_arena *arena = pt_arena_new();
    struct pt_lock *turn = pt_new(arena, struct pt_lock);
    *turn = (struct pt_lock){ .arena = arena, .path = pt_strdup(arena, path), .fd = -1 };
    sem_init(&turn->over, 0, 0);
    if (!take(turn, err))
        pt_lock_drop(&turn);
    return turn;
}

void pt_lock_drop(struct pt_lock **turn)
{
    struct pt_lock *ending = *turn;
    if (!ending)
        return;
    if (ending->beating) {
        sem_post(&ending->over);
        pthread_join(ending->heart, NULL);
    }
    if (ending->locked)
        unlink(ending->path);
    pt_fd_drop(&ending->fd);
    for (unsigned number = 0; number < ending->claims; number++)
        unlink(claim_path(ending, number));
    sem_destroy(&ending->over);
    struct pt_arena *arena = ending->arena;
    pt_arena_drop(&arena);
    *turn = NULL;
    pt_interrupt_undefer();
}
