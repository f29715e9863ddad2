/* Starts the command's first process, traced and with the filter in place. */
#pragma once

#include <signal.h>

#include "ptpack/trace/tracer.h"

struct pt_first_process {
    pid_t pid;
    int channel; /* on which it reports a failure before exec; the caller always closes it */
};

/* `on_child` is what the command inherits for SIGCHLD. */
bool pt_first_process_start(struct pt_arena *arena, const struct pt_tracer_options *options,
                            const struct sigaction *on_child, struct pt_first_process *first,
                            struct pt_error *err);
/* Once it has ended: fails if it never got to argv[0]. */
bool pt_first_process_check(const struct pt_first_process *first,
                            const struct pt_tracer_options *options, struct pt_error *err);
