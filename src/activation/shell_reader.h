/* Follows what a shell script does to variables, and runs nothing. */
#pragma once

#include "shell_words.h"

struct pt_file;

/* An assignment, or another command that has arguments. */
struct pt_step {
    struct pt_file *origin; /* the env's file that led to it; NULL for --env */
    const char *name;       /* the variable, or the command */
    const char *value;      /* expanded; for a command, one argument */
    bool is_assignment;
    bool is_doubtful; /* it hangs on a condition that reading cannot decide */
};

struct pt_shell {
    struct pt_arena *arena;
    struct pt_table variables;
    struct pt_table functions;
    PT_VEC(struct pt_step) steps;
    size_t tokens_read;
};

void pt_shell_assign(struct pt_shell *shell, struct pt_file *origin, const char *name,
                     const char *value);
/* As `. path` would, if the file held `script`. It follows the files that the script sources. */
void pt_shell_read(struct pt_shell *shell, struct pt_file *origin, const char *path,
                   const char *script);
