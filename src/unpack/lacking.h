/* The files that a delta needs and that its base no longer has as they were packed. */
#pragma once

#include <pthread.h>

#include "ptpack/bundle/tree.h"

struct pt_lacking {
    struct pt_arena *arena;
    pthread_mutex_t lock;
    pt_strings messages;
};

#define PT_LACKING_INIT(memory)                                                                    \
    {                                                                                              \
        .arena = (memory), .lock = PTHREAD_MUTEX_INITIALIZER                                       \
    }

/* Takes the error of pt_restore_file(), which names the file. Any thread may add. */
void pt_lacking_add(struct pt_lacking *lacking, const struct pt_error *cause);
/* If there are any, prints them all and fails with PT_DAMAGED. */
bool pt_lacking_check(struct pt_lacking *lacking, const struct pt_tree *base, struct pt_error *err);
