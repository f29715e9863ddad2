/* While there is something to clean up, signals such as SIGTERM become ordinary failures. */
#pragma once

#include "ptpack/util/error.h"

/* Calls nest. Outside them the signals end the program at once. Main thread only. */
void pt_interrupt_defer(void);
void pt_interrupt_undefer(void);
/* Fails once a signal has come. Reads, writes and the pool ask; other long loops should. */
bool pt_not_interrupted(struct pt_error *err);
/* Dies of the signal that came, if one did, so that the shell sees it. */
void pt_interrupt_deliver(void);
