/* Work on all cores. */
#pragma once

#include <stddef.h>

#include "ptpack/util/error.h"

/* 0 means one for each CPU that this process may use, which is the default. */
void pt_set_threads(size_t count);
/* That many, or as many as the limits on memory and open files leave room for. */
size_t pt_threads(void);

typedef bool pt_index_fn(void *context, size_t index, struct pt_error *err);
/* Calls `work` for each index below `count`, taken in order. The first failure stops the rest. */
bool pt_parallel(size_t count, pt_index_fn *work, void *context, struct pt_error *err);

/*
 * The same in two halves: one worker begins, while the caller does something else. With a single
 * thread or index, the start does it all.
 */
struct pt_loop;
struct pt_loop *pt_loop_start(size_t count, pt_index_fn *work, void *context);
/* Adds the other workers, and waits until all have ended. A second call gives the same result. */
bool pt_loop_finish(struct pt_loop *loop, struct pt_error *err);
/* Skips the indexes that have not started, and waits for those that have. */
void pt_loop_drop(struct pt_loop **loop);

/* Embed it, zeroed, in the data that it works on. */
struct pt_task {
    bool (*run)(struct pt_task *task, struct pt_error *err);
    struct pt_task *next;
    bool pending;
};

/* Workers that start tasks in order. After a failure they skip the rest, and every wait fails. */
struct pt_pool;
struct pt_pool *pt_pool_new(size_t threads);
/* Starts workers until it has that many, or the system refuses. For the thread that submits. */
void pt_pool_grow(struct pt_pool *pool, size_t threads);
void pt_pool_submit(struct pt_pool *pool, struct pt_task *task);
/* Waits until the task, if it was ever submitted, is over. */
bool pt_pool_wait(struct pt_pool *pool, const struct pt_task *task, struct pt_error *err);
/* Skips the tasks that have not started, and waits for those that have. */
void pt_pool_drop(struct pt_pool **pool);
