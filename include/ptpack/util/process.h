/* Running the few tools that packing needs, by argument vector. */
#pragma once

#include <sys/types.h>

#include "ptpack/util/error.h"
#include "ptpack/util/memory.h"

/* Our status where we run the user's command: as env and timeout have it, clear of its own. */
#define PT_RUN_FAILED 125

/* Where programs are looked for if PATH is not set. */
#define PT_USUAL_PATH "/usr/local/bin:/usr/bin:/bin"

/* The status that a shell gives for what wait() told. */
int pt_exit_code(int wait_status);

/* The program's path in $PATH, or NULL. */
const char *pt_find_tool(struct pt_arena *arena, const char *name);

struct pt_tool {
    const char *name;
    pid_t pid;
    int input;  /* its standard input; closed by pt_tool_finish() */
    int output; /* an unnamed file that collects what it prints */
};

/* argv[0] is a path, and NULL ends the vector. Each start needs a finish. */
bool pt_tool_start(struct pt_tool *tool, const char *const *argv, struct pt_error *err);
/* Fails, quoting what the tool printed, unless it exits with 0. */
bool pt_tool_finish(struct pt_tool *tool, struct pt_error *err);
bool pt_run_tool(const char *const *argv, struct pt_error *err);

struct pt_captured {
    int status;         /* as a shell gives it */
    const char *output; /* it may hold NULs, and an uncounted one follows */
    size_t size;
    const char *complaint; /* the start of its standard error, on one line */
};

/*
 * Runs a tool for its answer, whatever its status. Each of `changes`, which NULL ends, is a glob
 * for the names of variables that it is not to see, or a KEY=VALUE to set.
 */
bool pt_capture(struct pt_arena *arena, const char *const *argv, const char *const *changes,
                struct pt_captured *result, struct pt_error *err);
