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
    /* A group that keeps an env together must be able to wait, and to take over after a kill. */
    LOCK_MODE = 0660,
};

/*
 * Where flock is refused, the owner is whoever created the lock file PATH.N and keeps touching it.
 * Process IDs would not do, across hosts and containers. Waiters go on from a dead lock file to N +
 * 1 and leave it be, so that none can remove another's fresh one.
 */
struct pt_lock {
    struct pt_arena *arena;
    const char *path;
    int fd;
    bool locked;
    unsigned file_count; /* of numbered files: our own and the dead ones before it */
    bool has_heartbeat;
    pthread_t heartbeat_thread;
    sem_t released;
};

static const char *numbered_path(const struct pt_lock *lock, unsigned number)
{
    return pt_format(lock->arena, "%s.%u", lock->path, number);
}

static void *heartbeat(void *context)
{
    struct pt_lock *lock = context;
    struct timespec next;
    do {
        futimens(lock->fd, NULL);
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec++;
    } while (sem_timedwait(&lock->released, &next) < 0);
    return NULL;
}

static bool start_heartbeat(struct pt_lock *lock, struct pt_error *err)
{
    /* Signals are for the main thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int result = pthread_create(&lock->heartbeat_thread, NULL, heartbeat, lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    lock->has_heartbeat = result == 0;
    errno = result;
    return lock->has_heartbeat || pt_fail_errno(err, "starting a thread");
}

/* Waits until the lock file is given up or dead, and tells which. */
static bool wait_for_file(const char *path, bool *dead, struct pt_error *err)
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

static bool take_without_flock(struct pt_lock *lock, struct pt_error *err)
{
    bool dead = false;
    for (unsigned number = 0;; number = dead ? number + 1 : 0) {
        const char *path = numbered_path(lock, number);
        lock->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, LOCK_MODE);
        if (lock->fd >= 0) {
            lock->file_count = number + 1;
            return start_heartbeat(lock, err);
        }
        if (errno != EEXIST)
            return pt_fail_errno(err, "creating %s", path);
        if (!wait_for_file(path, &dead, err))
            return false;
    }
}

static bool take(struct pt_lock *lock, struct pt_error *err)
{
    while (pt_not_interrupted(err)) {
        lock->fd = open(lock->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, LOCK_MODE);
        if (lock->fd < 0)
            return pt_fail_errno(err, "creating %s", lock->path);
        int problem = flock(lock->fd, LOCK_EX) == 0 ? 0 : errno;
        /* The owner before us removed the file, and another may have locked a new one. */
        lock->locked = !problem && pt_is_same_file(lock->fd, lock->path);
        if (lock->locked)
            return true;
        pt_fd_drop(&lock->fd);
        if (problem && problem != EINTR) {
            unlink(lock->path);
            return take_without_flock(lock, err);
        }
    }
    return false;
}

struct pt_lock *pt_lock_acquire(const char *path, struct pt_error *err)
{
    pt_interrupt_defer();
    struct pt_arena *arena = pt_arena_new();
    struct pt_lock *lock = pt_new(arena, struct pt_lock);
    *lock = (struct pt_lock){ .arena = arena, .path = pt_strdup(arena, path), .fd = -1 };
    sem_init(&lock->released, 0, 0);
    if (!take(lock, err))
        pt_lock_drop(&lock);
    return lock;
}

void pt_lock_drop(struct pt_lock **lock)
{
    struct pt_lock *ending = *lock;
    if (!ending)
        return;
    if (ending->has_heartbeat) {
        sem_post(&ending->released);
        pthread_join(ending->heartbeat_thread, NULL);
    }
    if (ending->locked)
        unlink(ending->path);
    pt_fd_drop(&ending->fd);
    for (unsigned number = 0; number < ending->file_count; number++)
        unlink(numbered_path(ending, number));
    sem_destroy(&ending->released);
    struct pt_arena *arena = ending->arena;
    pt_arena_drop(&arena);
    *lock = NULL;
    pt_interrupt_undefer();
}
