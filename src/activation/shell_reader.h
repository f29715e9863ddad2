/* Follows what a shell script does to variables, and runs nothing. */
#pragma once

#include "ptpack/env/env.h"
#include "shell_words.h"

/* An assignment, or an argument of another command. */
struct pt_step {
    struct pt_file *origin; /* the env's file that led to it; NULL for --env */
    const char *name;       /* the variable, or the command */
    const char *value;      /* expanded; for a command, one argument */
    bool is_assignment;
    bool is_doubtful;    /* it hangs on a condition that reading cannot decide */
    const char *written; /* the value before expansion, if it is a script's */
};

/* Where reading lost track of what a script does. */
struct pt_gap {
    struct pt_file *origin;
    const char *command; /* "eval", "module"; NULL for a script that cannot be read to its end */
};

struct pt_shell {
    struct pt_arena *arena;
    const struct pt_env *env; /* tells which paths travel; may be NULL */
    const char *watched;      /* the search path that the reading is for; may be NULL */
    bool is_exported;         /* that variable */
    bool exports_all;         /* `set -a` */
    struct pt_table variables;
    struct pt_table doubtful; /* the names of those whose value hangs on an undecided condition */
    struct pt_table functions;
    PT_VEC(struct pt_step) steps;
    PT_VEC(struct pt_gap) gaps;
    size_t tokens_read;
    size_t bytes_expanded;
    struct pt_error *failure; /* why a sourced file could not be read, or NULL */
};

/* Sets and exports a variable. */
void pt_shell_assign(struct pt_shell *shell, struct pt_file *origin, const char *name,
                     const char *value);
/* As `. path` would, if the file held `script`. It follows the files that the script sources. */
void pt_shell_read(struct pt_shell *shell, struct pt_file *origin, const char *path,
                   const char *script);
