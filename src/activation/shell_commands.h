/* What single words and commands do to the variables of the script that is being read. */
#pragma once

#include "shell_reader.h"

enum {
    PT_MOST_BYTES_EXPANDED = 4 * 1024 * 1024,
};

/* Whether commands run, from the most certain to the least. */
enum certainty {
    SURE,
    GUARDED, /* by tests of the watched variable, which only keep a folder from being listed twice
              */
    DOUBTFUL,
};

/* What a function's `local` hides. */
struct hidden {
    const char *name;
    const char *value;
    bool is_doubtful;
    bool is_exported;
};

struct reader {
    struct pt_shell *shell;
    struct pt_file *origin;
    const struct pt_token *at;
    const struct pt_token *end;
    bool has_returned;
    bool may_have_returned;
    bool is_function;
    PT_VEC(struct hidden) locals;
};

/* What is known of the commands being read. */
struct branch {
    bool is_skipped;
    enum certainty certainty;
    unsigned depth;
};

const char *pt_script_expand(const struct reader *reader, const char *word);
bool pt_script_uses_watched(const struct pt_shell *shell, const char *word);
/* The watched variable apart: doubt about that is told where it arises. */
bool pt_script_uses_doubtful(const struct pt_shell *shell, const char *word);
/* NULL if only running would show it. */
const char *pt_script_known_value(const struct reader *reader, const char *word);
void pt_script_put_variable(struct pt_shell *shell, const char *name, const char *value,
                            bool is_doubtful);
void pt_script_note_argument(const struct reader *reader, const char *command, const char *word);
/* What $(realpath ~/x) gives is not known, but its words show the paths that it is about. */
void pt_script_note_substituted_words(const struct reader *reader, const char *word);
bool pt_script_is_assignment(const char *word);
void pt_script_assign(const struct reader *reader, struct branch branch, const char *word);
/* `export`, `local` and the like. */
void pt_script_declare(struct reader *reader, struct branch branch, const char *command,
                       const pt_strings *arguments);
void pt_script_unset(const struct reader *reader, struct branch branch, const char *name);
/* `: ${NAME:=VALUE}` */
void pt_script_assign_default(const struct reader *reader, struct branch branch, const char *word);
void pt_script_set_options(struct pt_shell *shell, const pt_strings *arguments);
