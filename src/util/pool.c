#include "ptpack/util/pool.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ptpack/util/interrupt.h"
#include "ptpack/util/memory.h"

enum {
    /* Twice a worker's stack and frames, which leaves half of the memory to the rest. */
    MEMORY_PER_THREAD = 48 * PT_MIB,
    MEMORY_PER_HEAP = 1024 * PT_MIB,
    DESCRIPTORS_PER_THREAD = 4,
    OTHER_DESCRIPTORS = 16,
};

struct pt_pool {
    pthread_mutex_t lock;
    pthread_cond_t queued;
    pthread_cond_t finished;
    struct pt_task *first;
    struct pt_task *last;
    bool closing;
    bool failed;
    struct pt_error failure;
    size_t thread_count;
    pthread_t *threads;
};

static size_t chosen_threads;

void pt_set_threads(size_t count)
{
    chosen_threads = count;
    /*
     * glibc gives each thread a heap that reserves 64 MiB, all of which counts for ulimit -v. How
     * many threads there will be is not known yet: a rank may be lent more CPUs.
     */
    size_t heaps = PT_MAX(pt_memory_limit() / MEMORY_PER_HEAP, 1);
    /* Without a limit, the program's own cap stands, or the user's MALLOC_ARENA_MAX. */
    if (heaps < INT_MAX)
        mallopt(M_ARENA_MAX, (int)heaps);
}

static size_t wanted_threads(void)
{
    if (chosen_threads)
        return chosen_threads;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
    return (size_t)PT_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

size_t pt_threads(void)
{
    size_t most = pt_memory_limit() / MEMORY_PER_THREAD;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        rlim_t spare = files.rlim_cur - PT_MIN(files.rlim_cur, OTHER_DESCRIPTORS);
        most = PT_MIN(most, spare / DESCRIPTORS_PER_THREAD);
    }
    size_t wanted = wanted_threads();
    return PT_MAX(PT_MIN(wanted, most), 1);
}

/* Called with the lock held, which it lets go of while the task runs. */
static void run_first(struct pt_pool *pool)
{
    struct pt_task *task = pool->first;
    pool->first = task->next;
    if (!pool->failed) {
        pthread_mutex_unlock(&pool->lock);
        struct pt_error err;
        bool ok = pt_not_interrupted(&err) && task->run(task, &err);
        pthread_mutex_lock(&pool->lock);
        if (!ok && !pool->failed) {
            pool->failed = true;
            pool->failure = err;
        }
    }
    task->pending = false;
    pthread_cond_broadcast(&pool->finished);
}

static void *serve(void *argument)
{
    struct pt_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->first)
            run_first(pool);
        else
            pthread_cond_wait(&pool->queued, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void pt_pool_grow(struct pt_pool *pool, size_t threads)
{
    if (threads <= pool->thread_count)
        return;
    pool->threads = pt_realloc(pool->threads, threads * sizeof *pool->threads);
    /* Signals go to the main thread, whose blocking reads they must interrupt. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    /* Login nodes cap threads and address space: take small stacks, and as many as we get. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 2 * PT_MIB);
    while (pool->thread_count < threads &&
           pthread_create(&pool->threads[pool->thread_count], &attributes, serve, pool) == 0)
        pool->thread_count++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct pt_pool *pt_pool_new(size_t threads)
{
    struct pt_pool *pool = pt_malloc(sizeof *pool);
    *pool = (struct pt_pool){ .lock = PTHREAD_MUTEX_INITIALIZER,
                              .queued = PTHREAD_COND_INITIALIZER,
                              .finished = PTHREAD_COND_INITIALIZER };
    pt_pool_grow(pool, threads);
    return pool;
}

void pt_pool_submit(struct pt_pool *pool, struct pt_task *task)
{
    pthread_mutex_lock(&pool->lock);
    task->next = NULL;
    task->pending = true;
    if (pool->first)
        pool->last->next = task;
    else
        pool->first = task;
    pool->last = task;
    if (pool->thread_count == 0)
        run_first(pool);
    pthread_cond_signal(&pool->queued);
    pthread_mutex_unlock(&pool->lock);
}

bool pt_pool_wait(struct pt_pool *pool, const struct pt_task *task, struct pt_error *err)
{
    pthread_mutex_lock(&pool->lock);
    while (task->pending)
        pthread_cond_wait(&pool->finished, &pool->lock);
    bool ok = !pool->failed;
    if (!ok)
        *err = pool->failure;
    pthread_mutex_unlock(&pool->lock);
    return ok;
}

void pt_pool_drop(struct pt_pool **pool)
{
    if (!*pool)
        return;
    pthread_mutex_lock(&(*pool)->lock);
    (*pool)->closing = true;
    pthread_cond_broadcast(&(*pool)->queued);
    pthread_mutex_unlock(&(*pool)->lock);
    for (size_t i = 0; i < (*pool)->thread_count; i++)
        pthread_join((*pool)->threads[i], NULL);
    free((*pool)->threads);
    free(*pool);
    *pool = NULL;
}

struct loop_task {
    struct pt_task task;
    struct pt_loop *loop;
};

struct pt_loop {
    pt_index_fn *work;
    void *context;
    size_t count;
    atomic_size_t next;
    struct pt_pool *pool; /* NULL once it is finished */
    bool failed;
    struct pt_error failure;
    size_t threads;
    size_t started; /* how many of the tasks, of which each thread has one */
    struct loop_task tasks[];
};

static bool run_loop(struct pt_task *task, struct pt_error *err)
{
    struct pt_loop *loop = ((struct loop_task *)task)->loop;
    for (size_t index; (index = loop->next++) < loop->count;) {
        if (!pt_not_interrupted(err) || !loop->work(loop->context, index, err)) {
            loop->next = loop->count;
            return false;
        }
    }
    return true;
}

static void start_tasks(struct pt_loop *loop, size_t count)
{
    /* With no worker, the caller runs the task. */
    pt_pool_grow(loop->pool, loop->threads > 1 ? count : 0);
    for (; loop->started < count; loop->started++) {
        struct loop_task *task = &loop->tasks[loop->started];
        *task = (struct loop_task){ { .run = run_loop }, loop };
        pt_pool_submit(loop->pool, &task->task);
    }
}

struct pt_loop *pt_loop_start(size_t count, pt_index_fn *work, void *context)
{
    size_t most = pt_threads(), threads = PT_MIN(most, count);
    struct pt_loop *loop = pt_malloc(sizeof *loop + threads * sizeof *loop->tasks);
    *loop = (struct pt_loop){ work, context, count, .pool = pt_pool_new(0), .threads = threads };
    start_tasks(loop, PT_MIN(threads, 1));
    return loop;
}

bool pt_loop_finish(struct pt_loop *loop, struct pt_error *err)
{
    if (loop->pool) {
        start_tasks(loop, loop->threads);
        for (size_t i = 0; i < loop->threads && !loop->failed; i++)
            loop->failed = !pt_pool_wait(loop->pool, &loop->tasks[i].task, &loop->failure);
        pt_pool_drop(&loop->pool);
    }
    if (loop->failed)
        *err = loop->failure;
    return !loop->failed;
}

void pt_loop_drop(struct pt_loop **loop)
{
    if (!*loop)
        return;
    (*loop)->next = (*loop)->count;
    pt_pool_drop(&(*loop)->pool);
    free(*loop);
    *loop = NULL;
}

bool pt_parallel(size_t count, pt_index_fn *work, void *context, struct pt_error *err)
{
    pt_auto(loop) struct pt_loop *loop = pt_loop_start(count, work, context);
    return pt_loop_finish(loop, err);
}
