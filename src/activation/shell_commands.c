#include "shell_commands.h"

#include <string.h>

const char *pt_script_expand(const struct reader *reader, const char *word)
{
    struct pt_shell *shell = reader->shell;
    if (shell->bytes_expanded > PT_MOST_BYTES_EXPANDED)
        return PT_UNKNOWN;
    const char *value = pt_shell_expand(shell->arena, &shell->variables, word);
    shell->bytes_expanded += strlen(word) + strlen(value);
    return value;
}

/* The names of the variables that a word expands. */
static pt_strings variables_in(struct pt_arena *arena, const char *word)
{
    pt_strings names = { 0 };
    for (const char *at = strchr(word, '$'); at; at = strchr(at + 1, '$')) {
        const char *name = at + (at[1] == '{' ? 2 : 1);
        pt_push(arena, &names, pt_memdup(arena, name, pt_shell_name_size(name)));
    }
    return names;
}

bool pt_script_uses_watched(const struct pt_shell *shell, const char *word)
{
    pt_strings names = variables_in(shell->arena, word);
    return shell->watched && pt_strings_contain(&names, shell->watched);
}

bool pt_script_uses_doubtful(const struct pt_shell *shell, const char *word)
{
    pt_strings names = variables_in(shell->arena, word);
    pt_each(name, &names)
        if (pt_table_get(&shell->doubtful, *name) && !pt_equal(*name, shell->watched))
            return true;
    return false;
}

const char *pt_script_known_value(const struct reader *reader, const char *word)
{
    const char *value = pt_script_expand(reader, word);
    bool is_open =
        strpbrk(value, PT_INHERITED PT_UNKNOWN) || pt_script_uses_doubtful(reader->shell, word);
    return is_open ? NULL : value;
}

void pt_script_put_variable(struct pt_shell *shell, const char *name, const char *value,
                            bool is_doubtful)
{
    pt_table_put(shell->arena, &shell->variables, name, value);
    pt_table_put(shell->arena, &shell->doubtful, name, is_doubtful ? name : NULL);
}

void pt_shell_assign(struct pt_shell *shell, struct pt_file *origin, const char *name,
                     const char *value)
{
    pt_script_put_variable(shell, name, value, false);
    shell->is_exported |= pt_equal(name, shell->watched);
    pt_push(shell->arena, &shell->steps,
            (struct pt_step){ origin, name, value, .is_assignment = true });
}

static bool is_local(const struct reader *reader, const char *name)
{
    pt_each(hidden, &reader->locals)
        if (pt_equal(hidden->name, name))
            return true;
    return false;
}

void pt_script_note_argument(const struct reader *reader, const char *command, const char *word)
{
    pt_push(reader->shell->arena, &reader->shell->steps,
            (struct pt_step){ reader->origin, command, pt_script_expand(reader, word),
                              .written = word });
}

void pt_script_note_substituted_words(const struct reader *reader, const char *word)
{
    struct pt_arena *arena = reader->shell->arena;
    const char *open = strstr(word, "$("), *close = strrchr(word, ')');
    if (!open || !close || close < open || !strstr(pt_script_expand(reader, word), PT_UNKNOWN))
        return;
    open += strlen("$(");
    pt_tokens tokens = pt_shell_tokens(arena, pt_memdup(arena, open, (size_t)(close - open)));
    pt_each(token, &tokens)
        if (!token->is_operator && !pt_script_uses_watched(reader->shell, token->text))
            pt_script_note_argument(reader, "$(", token->text);
}

bool pt_script_is_assignment(const char *word)
{
    size_t size = pt_shell_name_size(word);
    return size && (word[size] == '=' || pt_starts_with(word + size, "+="));
}

void pt_script_assign(const struct reader *reader, struct branch branch, const char *word)
{
    struct pt_shell *shell = reader->shell;
    size_t size = pt_shell_name_size(word);
    const char *name = pt_memdup(shell->arena, word, size), *text = strchr(word, '=') + 1;
    if (word[size] == '+')
        text = pt_format(shell->arena, "${%s}%s", name, text);
    const char *value = pt_script_expand(reader, text);
    bool is_watched = pt_equal(name, shell->watched);
    bool was_doubtful = pt_table_get(&shell->doubtful, name) != NULL;
    /* It does not matter whether a variable gets the value that it has. */
    bool matters = was_doubtful || !pt_equal(value, pt_table_get(&shell->variables, name));
    bool is_doubtful =
        (branch.certainty == DOUBTFUL && matters) || pt_script_uses_doubtful(shell, text);
    pt_script_put_variable(shell, name, value,
                           is_doubtful ||
                               (is_watched && was_doubtful && pt_script_uses_watched(shell, text)));
    shell->is_exported |= is_watched && shell->exports_all;
    if (!is_watched || !is_local(reader, name))
        pt_push(shell->arena, &shell->steps,
                (struct pt_step){ reader->origin, name, value, true, is_doubtful, text });
    pt_script_note_substituted_words(reader, text);
}

static void make_local(struct reader *reader, const char *name)
{
    struct pt_shell *shell = reader->shell;
    if (!is_local(reader, name))
        pt_push(shell->arena, &reader->locals,
                (struct hidden){ name, pt_table_get(&shell->variables, name),
                                 pt_table_get(&shell->doubtful, name) != NULL,
                                 shell->is_exported });
}

void pt_script_declare(struct reader *reader, struct branch branch, const char *command,
                       const pt_strings *arguments)
{
    struct pt_shell *shell = reader->shell;
    bool exports = pt_equal(command, "export");
    bool are_local = reader->is_function && !exports && !pt_equal(command, "readonly");
    pt_each(argument, arguments) {
        if (**argument == '-') {
            exports = (exports || strchr(*argument, 'x')) && !strchr(*argument, 'n');
            are_local = are_local && !strchr(*argument, 'g');
            continue;
        }
        /* `export "NAME=VALUE"` assigns too, once it is expanded. */
        const char *word =
            pt_script_is_assignment(*argument) ? *argument : pt_script_expand(reader, *argument);
        const char *name = pt_memdup(shell->arena, word, pt_shell_name_size(word));
        if (are_local)
            make_local(reader, name);
        if (pt_script_is_assignment(*argument)) {
            pt_script_assign(reader, branch, word);
        } else if (pt_script_is_assignment(word)) {
            const char *value = strchr(word, '=') + 1;
            struct branch own = branch;
            if (pt_script_uses_doubtful(shell, *argument))
                own.certainty = DOUBTFUL;
            pt_script_assign(reader, own,
                             pt_format(shell->arena, "%.*s%s", (int)(value - word), word,
                                       pt_shell_quote(shell->arena, value)));
        }
        if (exports && pt_equal(name, shell->watched) && branch.certainty != DOUBTFUL)
            shell->is_exported = true;
    }
}

void pt_script_unset(const struct reader *reader, struct branch branch, const char *name)
{
    struct pt_shell *shell = reader->shell;
    const char *value = pt_table_get(&shell->variables, name);
    bool is_watched = pt_equal(name, shell->watched);
    if (branch.certainty == SURE) {
        pt_script_put_variable(shell, name, pt_shell_unset, false);
        shell->is_exported &= !is_watched;
    } else if (value && *value) {
        pt_script_put_variable(shell, name, value, true);
        if (is_watched)
            pt_push(shell->arena, &shell->steps,
                    (struct pt_step){ reader->origin, name, value, true, .is_doubtful = true });
    }
}

void pt_script_assign_default(const struct reader *reader, struct branch branch, const char *word)
{
    struct pt_arena *arena = reader->shell->arena;
    const char *text = word + (*word == '"');
    if (!pt_starts_with(text, "${"))
        return;
    const char *name = text + strlen("${");
    size_t size = pt_shell_name_size(name);
    if (size && (name[size] == '=' || pt_starts_with(name + size, ":=")))
        pt_script_assign(reader, branch, pt_format(arena, "%.*s=%s", (int)size, name, word));
}

void pt_script_set_options(struct pt_shell *shell, const pt_strings *arguments)
{
    for (size_t i = 0; i < arguments->count && !pt_equal(arguments->items[i], "--"); i++) {
        const char *option = arguments->items[i];
        bool names_it = i + 1 < arguments->count && pt_equal(arguments->items[i + 1], "allexport");
        if (strchr("-+", *option) && (names_it || strchr(option, 'a')))
            shell->exports_all = *option == '-';
    }
}
