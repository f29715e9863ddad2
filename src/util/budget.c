#include "ptpack/util/budget.h"

#include "ptpack/util/memory.h"

struct pt_budget pt_budget_of(uint64_t limit)
{
    return (struct pt_budget){ .limit = PT_MIN(limit, pt_memory_limit() / 8),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .released = PTHREAD_COND_INITIALIZER };
}

struct pt_reservation pt_budget_take(struct pt_budget *budget, uint64_t size)
{
    pthread_mutex_lock(&budget->lock);
    while (budget->used && budget->used + size > budget->limit)
        pthread_cond_wait(&budget->released, &budget->lock);
    budget->used += size;
    pthread_mutex_unlock(&budget->lock);
    return (struct pt_reservation){ budget, size };
}

void pt_reservation_drop(struct pt_reservation *reservation)
{
    struct pt_budget *budget = reservation->budget;
    pthread_mutex_lock(&budget->lock);
    budget->used -= reservation->size;
    pthread_cond_broadcast(&budget->released);
    pthread_mutex_unlock(&budget->lock);
}
