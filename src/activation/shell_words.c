#include "shell_words.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/util/path.h"

enum {
    DEEPEST_NESTING = 32,
    LONGEST_VALUE = 64 * 1024,
};

const char pt_shell_unset[] = "";

size_t pt_shell_name_size(const char *text)
{
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_')
        size++;
    return isdigit((unsigned char)*text) ? 0 : size;
}

const char *pt_without_inherited(struct pt_arena *arena, const char *value)
{
    pt_strings pieces = pt_split(arena, value, *PT_INHERITED);
    return pt_join(arena, &pieces, "");
}

/* What follows the character, escape, quotation or substitution at `at`. */
static const char *skip_piece(const char *at, bool in_quotes, unsigned depth)
{
    if (*at == '\\')
        return at + (at[1] ? 2 : 1);
    if (*at == '`' || (*at == '\'' && !in_quotes)) {
        const char *end = strchrnul(at + 1, *at);
        return *end ? end + 1 : end;
    }
    const char *open = *at == '$' && (at[1] == '(' || at[1] == '{') ? at + 1 : at;
    bool opens = open > at || (!in_quotes && (*at == '"' || *at == '('));
    if (!opens || depth > DEEPEST_NESTING)
        return at + 1;
    const char *close = *open == '(' ? ")" : *open == '{' ? "}" : "\"";
    for (at = open + 1; *at && *at != *close;) {
        bool is_comment = *close == ')' && *at == '#' && strchr(" \t\n", at[-1]);
        at = is_comment ? strchrnul(at, '\n') : skip_piece(at, *close == '"', depth + 1);
    }
    return *at ? at + 1 : at;
}

static const char *skip_word(const char *at)
{
    const char *start = at;
    /* NAME=(...) is an array. */
    while (*at && (!strchr(" \t\n;&|()<>", *at) || (*at == '(' && at > start && at[-1] == '=')))
        at = skip_piece(at, false, 0);
    return at;
}

static const char *skip_here_document(const char *at, const char *last_line)
{
    while (*at) {
        const char *line = at + strspn(at, "\t"), *end = strchrnul(line, '\n');
        at = *end ? end + 1 : end;
        if ((size_t)(end - line) == strlen(last_line) && pt_starts_with(line, last_line))
            break;
    }
    return at;
}

/* For a here-document, sets *last_line. */
static const char *skip_redirection(struct pt_arena *arena, const char *at, const char **last_line)
{
    bool is_here_document = strspn(at, "<") == 2;
    at += strspn(at, "<>&|-");
    at += strspn(at, " \t");
    const char *end = skip_word(at);
    if (is_here_document)
        *last_line = pt_shell_expand(arena, &(struct pt_table){ 0 },
                                     pt_memdup(arena, at, (size_t)(end - at)));
    return end;
}

/* `(( n << 2 ))`, as opposed to a subshell that starts with another. */
static bool starts_arithmetic(const char *at)
{
    return pt_starts_with(at, "((") && *skip_piece(at + 1, false, 0) == ')';
}

pt_tokens pt_shell_tokens(struct pt_arena *arena, const char *script)
{
    pt_tokens tokens = { 0 };
    const char *last_line = NULL;
    for (const char *at = script; *at;) {
        const char *after_descriptor = at + strspn(at, "0123456789");
        if (*at == ' ' || *at == '\t') {
            at++;
        } else if (pt_starts_with(at, "\\\n")) {
            at += 2;
        } else if (*at == '#') {
            at = strchrnul(at, '\n');
        } else if (starts_arithmetic(at)) {
            const char *end = skip_piece(at, false, 0);
            pt_push(arena, &tokens,
                    (struct pt_token){ pt_memdup(arena, at, (size_t)(end - at)), false });
            at = end;
        } else if (*after_descriptor == '<' || *after_descriptor == '>' ||
                   pt_starts_with(at, "&>")) {
            at = skip_redirection(arena, after_descriptor, &last_line);
        } else {
            bool is_operator = strchr("\n;&|()", *at) != NULL;
            size_t size = strchr(";&|", *at) && at[1] == *at ? 2 : 1;
            if (!is_operator)
                size = (size_t)(skip_word(at) - at);
            pt_push(arena, &tokens, (struct pt_token){ pt_memdup(arena, at, size), is_operator });
            bool ends_line = *at == '\n';
            at += size;
            if (ends_line && last_line) {
                at = skip_here_document(at, last_line);
                last_line = NULL;
            }
        }
    }
    return tokens;
}

bool pt_shell_is_unclosed(struct pt_arena *arena, const char *script)
{
    /* What is left open swallows a further word. */
    pt_tokens tokens = pt_shell_tokens(arena, pt_format(arena, "%s\n\n" PT_UNKNOWN, script));
    return !tokens.count || !pt_equal(tokens.items[tokens.count - 1].text, PT_UNKNOWN);
}

struct expansion {
    struct pt_arena *arena;
    const struct pt_table *variables;
    unsigned depth;
};

static const char *expand(struct expansion expansion, const char *word, bool in_quotes);

static const char *value_of(struct expansion expansion, const char *name, size_t size)
{
    return pt_table_get(expansion.variables, pt_memdup(expansion.arena, name, size))
               ?: PT_INHERITED;
}

/* What stands between "${" and "}". */
static const char *expand_braces(struct expansion expansion, const char *inside, bool in_quotes)
{
    if (pt_equal(inside, "BASH_SOURCE[0]"))
        inside = "BASH_SOURCE";
    size_t size = pt_shell_name_size(inside);
    if (!size)
        return PT_UNKNOWN;
    const char *value = value_of(expansion, inside, size), *form = inside + size;
    if (!*form)
        return value;
    if (pt_equal(form, "%/*") && strchr(value, '/'))
        return pt_path_parent(expansion.arena, value);
    bool is_set = *form == ':' ? *pt_without_inherited(expansion.arena, value) != '\0'
                               : value != pt_shell_unset && !pt_equal(value, PT_INHERITED);
    if (*form == ':')
        form++;
    if (*form == '-' || *form == '=')
        return is_set ? value : expand(expansion, form + 1, in_quotes);
    if (*form == '+')
        return is_set ? expand(expansion, form + 1, in_quotes) : "";
    return *form == '?' ? value : PT_UNKNOWN;
}

/* Of commands, only $(uname) and $(dirname WORD) are understood: scripts find themselves so. */
static const char *expand_command(struct expansion expansion, const char *command)
{
    if (pt_equal(command, "uname") || pt_equal(command, "uname -s"))
        return "Linux";
    pt_tokens tokens = pt_shell_tokens(expansion.arena, command);
    if (tokens.count != 2 || !pt_equal(tokens.items[0].text, "dirname"))
        return PT_UNKNOWN;
    const char *path = expand(expansion, tokens.items[1].text, false);
    return *path == '/' ? pt_path_parent(expansion.arena, path) : PT_UNKNOWN;
}

/* Consumes one piece of `word`. */
static const char *expand_piece(struct expansion expansion, const char *word, const char **next,
                                bool in_quotes)
{
    const char *at = *next;
    size_t name_size = *at == '$' ? pt_shell_name_size(at + 1) : 0;
    *next = name_size ? at + 1 + name_size : skip_piece(at, in_quotes, 0);
    size_t size = (size_t)(*next - at);
    if (name_size)
        return value_of(expansion, at + 1, name_size);
    if (*at == '`' || (*at == '$' && size == 1 && at[1]))
        return PT_UNKNOWN;
    if (*at == '~' && !in_quotes && (at == word || at[-1] == ':'))
        return strchr("/:", at[1]) ? value_of(expansion, "HOME", strlen("HOME")) : PT_UNKNOWN;
    if (size == 1)
        return pt_memdup(expansion.arena, at, 1);
    if (*at == '\\' && in_quotes && !strchr("\"$`\\\n", at[1]))
        return pt_memdup(expansion.arena, at, 2);
    if (*at == '\\')
        return pt_memdup(expansion.arena, at + 1, at[1] == '\n' ? 0 : 1);

    size_t opening = *at == '$' ? 2 : 1;
    const char *inside = pt_memdup(expansion.arena, at + opening, size - PT_MIN(size, opening + 1));
    if (*at == '\'')
        return inside;
    if (*at == '"')
        return expand(expansion, inside, true);
    if (*at == '(')
        return PT_UNKNOWN;
    return at[1] == '{' ? expand_braces(expansion, inside, in_quotes)
                        : expand_command(expansion, inside);
}

static const char *expand(struct expansion expansion, const char *word, bool in_quotes)
{
    if (++expansion.depth > DEEPEST_NESTING)
        return PT_UNKNOWN;
    pt_auto(buffer) struct pt_buffer value = { 0 };
    for (const char *at = word; *at;) {
        pt_buffer_printf(&value, "%s", expand_piece(expansion, word, &at, in_quotes));
        if (value.size > LONGEST_VALUE)
            return PT_UNKNOWN;
    }
    return value.size ? pt_strdup(expansion.arena, value.bytes) : "";
}

const char *pt_shell_expand(struct pt_arena *arena, const struct pt_table *variables,
                            const char *word)
{
    return expand((struct expansion){ arena, variables, 0 }, word, false);
}
