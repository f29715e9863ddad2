#include "ptpack/util/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

#include "ptpack/util/memory.h"

/* With the last three, batch systems warn a job that its time is nearly up. */
static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU };
static struct sigaction inherited[PT_COUNT(signals)];
static unsigned depth;
static atomic_int received;

static void remember(int number)
{
    received = number;
}

void pt_interrupt_defer(void)
{
    if (depth++)
        return;
    /* No SA_RESTART: a read from an idle pipe must return. */
    const struct sigaction deferred = { .sa_handler = remember };
    for (size_t i = 0; i < PT_COUNT(signals); i++) {
        sigaction(signals[i], NULL, &inherited[i]);
        if (inherited[i].sa_handler != SIG_IGN) /* as under nohup */
            sigaction(signals[i], &deferred, NULL);
    }
}

void pt_interrupt_undefer(void)
{
    if (--depth)
        return;
    for (size_t i = 0; i < PT_COUNT(signals); i++)
        sigaction(signals[i], &inherited[i], NULL);
}

bool pt_not_interrupted(struct pt_error *err)
{
    return !received || pt_fail(err, PT_FAILED, "interrupted");
}

void pt_interrupt_deliver(void)
{
    if (received) {
        signal(received, SIG_DFL);
        raise(received);
    }
}
