/* The words of a shell script, and what they expand to as far as reading can tell. */
#pragma once

#include "ptpack/util/table.h"
#include "ptpack/util/text.h"

/* In an expansion: a variable of the calling shell, and what only running would show. */
#define PT_INHERITED "\001"
#define PT_UNKNOWN "\002"

/* In a table of variables, the value of one that is known not to be set. It is empty. */
extern const char pt_shell_unset[];

struct pt_token {
    const char *text; /* as written */
    bool is_operator; /* a newline, ";", ";;", "&", "&&", "|", "||", "(" or ")" */
};

typedef PT_VEC(struct pt_token) pt_tokens;

/* Without comments, redirections and here-documents. */
pt_tokens pt_shell_tokens(struct pt_arena *arena, const char *script);
/* Whether the script ends inside a quotation, a substitution or a here-document. */
bool pt_shell_is_unclosed(struct pt_arena *arena, const char *script);
/* Expands with a table of strings by name, and takes the quotes off. No word is split. */
const char *pt_shell_expand(struct pt_arena *arena, const struct pt_table *variables,
                            const char *word);
/* The size of the variable's name with which `text` starts, or 0. */
size_t pt_shell_name_size(const char *text);
/* An expansion as it would be in a shell that has no variables of its own. */
const char *pt_without_inherited(struct pt_arena *arena, const char *value);
