/* Runs a command under ptrace, and notes what it and all its threads and children do. */
#pragma once

#include "ptpack/format/trace.h"

struct pt_tracer_options {
    const char *const *argv;        /* argv[0] is a path, and NULL ends the vector */
    const char *const *environment; /* likewise ended; NULL for our own */
    /*
     * How many programs, each started by the one before, only lead up to the command: 1 for a shell
     * or bubblewrap. What they do is not noted.
     */
    unsigned launchers;
    /*
     * If set, a launcher's forks are helpers that activate this env. Only their programs and
     * libraries that may travel with it are noted, after the command's. Not for a launcher that
     * forks the command.
     */
    const char *env;
    bool notes_missing; /* costs more, as stat() and its kin are then watched too */
};

/* Paths are those that the command saw. In a sandbox, `real` may be only as good as `path`. */
struct pt_traced_run {
    int wait_status;       /* of argv[0]'s process */
    bool has_started;      /* a program was started after the launchers */
    struct pt_trace trace; /* all but `env` and `packages` */
    pt_strings missing;    /* absolute paths that were looked for in vain, and not made later */
};

/*
 * Returns when the last process has ended. The command has our standard descriptors and whichever
 * others lack FD_CLOEXEC, and gets the signals that are sent to us. Fails, with a hint, if tracing
 * is forbidden. No other thread may be running, and no other child.
 */
bool pt_tracer_run(struct pt_arena *arena, const struct pt_tracer_options *options,
                   struct pt_traced_run *run, struct pt_error *err);

/* Exits with that status, or dies of that signal. No cleanup runs. */
_Noreturn void pt_exit_as(int wait_status);
