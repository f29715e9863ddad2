/* Keeps the memory that parallel jobs hold at once within a limit. */
#pragma once

#include <pthread.h>
#include <stdint.h>

struct pt_budget {
    uint64_t limit;
    uint64_t used;
    pthread_mutex_t lock;
    pthread_cond_t released;
};

/* Of at most `limit` bytes, and less under a ulimit. */
struct pt_budget pt_budget_of(uint64_t limit);

struct pt_reservation {
    struct pt_budget *budget;
    uint64_t size;
};

/* Waits until there is room. A job that is over the limit waits until it is alone. */
struct pt_reservation pt_budget_take(struct pt_budget *budget, uint64_t size);
void pt_reservation_drop(struct pt_reservation *reservation);
