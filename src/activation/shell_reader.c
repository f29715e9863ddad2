#include "shell_reader.h"

#include <string.h>
#include <unistd.h>

#include "ptpack/util/file.h"

enum {
    DEEPEST_NESTING = 64,
    /* Functions that call each other could go on for ever. */
    MOST_TOKENS = 200000,
};

enum answer {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_UNKNOWN,
};

struct reader {
    struct pt_shell *shell;
    struct pt_file *origin;
    const struct pt_token *at;
    const struct pt_token *end;
    bool has_returned;
};

/* What is known of the commands being read. */
struct branch {
    bool is_skipped;
    const char *condition; /* the innermost that could not be decided, as written, or NULL */
    unsigned depth;
};

static enum answer read_list(struct reader *reader, struct branch branch);
static void read_script(struct pt_shell *shell, struct pt_file *origin, const char *path,
                        const char *script, struct branch branch);

static bool is_one_of(const char *word, const char *spaced_words)
{
    size_t size = strlen(word);
    for (const char *at = spaced_words; size && (at = strstr(at, word)); at++)
        if ((at == spaced_words || at[-1] == ' ') && (at[size] == ' ' || !at[size]))
            return true;
    return false;
}

static bool is_at(const struct reader *reader, const char *spaced_words)
{
    return reader->at < reader->end && is_one_of(reader->at->text, spaced_words);
}

static bool take(struct reader *reader, const char *spaced_words)
{
    if (!is_at(reader, spaced_words))
        return false;
    reader->at++;
    return true;
}

static void skip_all(struct reader *reader, const char *spaced_words)
{
    while (is_at(reader, spaced_words))
        reader->at++;
}

static pt_strings take_words(struct reader *reader)
{
    pt_strings words = { 0 };
    /* Between double brackets, operators are part of the test. */
    bool in_brackets = is_at(reader, "[[");
    for (; reader->at < reader->end && (in_brackets || !reader->at->is_operator); reader->at++) {
        pt_push(reader->shell->arena, &words, reader->at->text);
        in_brackets = in_brackets && !is_at(reader, "]]");
    }
    return words;
}

static const char *expanded(const struct reader *reader, const char *word)
{
    return pt_shell_expand(reader->shell->arena, &reader->shell->variables, word);
}

static enum answer answer_of(bool is_true)
{
    return is_true ? ANSWER_YES : ANSWER_NO;
}

static enum answer opposite(enum answer answer)
{
    return answer == ANSWER_UNKNOWN ? answer : answer_of(answer == ANSWER_NO);
}

/* The branch that is taken if the condition read since `start` holds. */
static struct branch branch_on(const struct reader *reader, struct branch branch,
                               enum answer answer, const struct pt_token *start)
{
    branch.is_skipped = branch.is_skipped || answer == ANSWER_NO;
    if (answer == ANSWER_UNKNOWN && !branch.is_skipped) {
        pt_strings words = { 0 };
        for (; start < reader->at; start++)
            pt_push(reader->shell->arena, &words, start->text);
        branch.condition = pt_join(reader->shell->arena, &words, " ");
    }
    return branch;
}

void pt_shell_assign(struct pt_shell *shell, struct pt_file *origin, const char *name,
                     const char *value)
{
    pt_table_put(shell->arena, &shell->variables, name, value);
    pt_push(shell->arena, &shell->steps,
            (struct pt_step){ origin, name, value, .is_assignment = true });
}

/* False if the word is no assignment. */
static bool read_assignment(const struct reader *reader, struct branch branch, const char *word)
{
    struct pt_shell *shell = reader->shell;
    size_t size = pt_shell_name_size(word);
    bool appends = pt_starts_with(word + size, "+=");
    if (!size || (word[size] != '=' && !appends))
        return false;
    if (branch.is_skipped)
        return true;
    const char *name = pt_memdup(shell->arena, word, size), *value = strchr(word, '=') + 1;
    if (appends)
        value = pt_format(shell->arena, "${%s}%s", name, value);
    pt_shell_assign(shell, reader->origin, name, expanded(reader, value));
    /* A test of the variable itself only keeps a folder from being listed twice. */
    shell->steps.items[shell->steps.count - 1].is_doubtful =
        branch.condition && !strstr(branch.condition, name);
    return true;
}

/* `export "NAME=VALUE"` assigns too, once it is expanded. */
static void read_declaration(const struct reader *reader, struct branch branch, const char *word)
{
    if (read_assignment(reader, branch, word))
        return;
    struct pt_arena *arena = reader->shell->arena;
    const char *text = expanded(reader, word);
    size_t size = pt_shell_name_size(text);
    if (size && text[size] == '=')
        read_assignment(
            reader, branch,
            pt_format(arena, "%.*s=%s", (int)size, text, pt_shell_quote(arena, text + size + 1)));
}

static enum answer decide_test(const struct reader *reader, const char **words, size_t count)
{
    if (count > 1 && pt_equal(words[0], "!"))
        return opposite(decide_test(reader, words + 1, count == 2 || count > 4 ? 0 : count - 1));
    const char *values[3];
    if (count < 2 || count > PT_COUNT(values))
        return ANSWER_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        const char *value = expanded(reader, words[i]);
        if (strpbrk(value, PT_INHERITED PT_UNKNOWN "*?["))
            return ANSWER_UNKNOWN;
        values[i] = value;
    }
    if (count == 3 && is_one_of(values[1], "= == !="))
        return answer_of(pt_equal(values[0], values[2]) != pt_equal(values[1], "!="));
    if (count == 2 && is_one_of(values[0], "-n -z"))
        return answer_of((*values[1] != '\0') == pt_equal(values[0], "-n"));
    if (count == 2 && is_one_of(values[0], "-d -e -f -r") && *values[1] == '/')
        return answer_of(access(values[1], F_OK) == 0);
    return ANSWER_UNKNOWN;
}

static enum answer read_command(struct reader *reader, struct branch branch);

static void follow_command(struct reader *reader, struct branch branch, const char *command,
                           const pt_strings *arguments)
{
    struct pt_shell *shell = reader->shell;
    pt_each(word, arguments)
        pt_push(shell->arena, &shell->steps,
                (struct pt_step){ reader->origin, command, .value = expanded(reader, *word) });
    const struct reader *function = pt_table_get(&shell->functions, command);
    if (function) {
        struct reader body = *function;
        body.origin = reader->origin;
        read_command(&body, branch);
    } else if (is_one_of(command, ". source") && arguments->count) {
        const char *path = expanded(reader, arguments->items[0]);
        const char *script =
            *path == '/' && pt_is_file(path) ? pt_read_text(shell->arena, AT_FDCWD, path) : NULL;
        if (script)
            read_script(shell, reader->origin, path, script, branch);
    }
}

static enum answer read_simple_command(struct reader *reader, struct branch branch)
{
    pt_strings words = take_words(reader);
    if (branch.is_skipped || reader->has_returned)
        return ANSWER_UNKNOWN;
    size_t first = 0;
    while (first < words.count &&
           read_assignment(reader, (struct branch){ .is_skipped = true }, words.items[first]))
        first++;
    /* Before a command, assignments hold for it alone. */
    if (first == words.count) {
        pt_each(word, &words)
            read_assignment(reader, branch, *word);
        return ANSWER_YES;
    }
    const char *command = expanded(reader, words.items[first]);
    pt_strings arguments = { .items = words.items + first + 1, .count = words.count - first - 1 };
    if (is_one_of(command, "[ [[") && arguments.count)
        return decide_test(reader, arguments.items, arguments.count - 1);
    if (pt_equal(command, "test"))
        return decide_test(reader, arguments.items, arguments.count);
    if (is_one_of(command, "export declare typeset readonly local")) {
        pt_each(word, &arguments)
            read_declaration(reader, branch, *word);
    } else if (pt_equal(command, "unset")) {
        pt_each(word, &arguments)
            if (!branch.condition)
                pt_table_put(reader->shell->arena, &reader->shell->variables, *word, NULL);
    } else if (is_one_of(command, "return exit")) {
        reader->has_returned = !branch.condition;
    } else if (!is_one_of(command, "echo printf :")) {
        follow_command(reader, branch, command, &arguments);
        return ANSWER_UNKNOWN;
    }
    return ANSWER_YES;
}

static void read_if(struct reader *reader, struct branch branch)
{
    do {
        const struct pt_token *start = reader->at;
        enum answer answer = read_list(reader, branch);
        struct branch taken = branch_on(reader, branch, answer, start);
        branch = branch_on(reader, branch, opposite(answer), start);
        take(reader, "then");
        read_list(reader, taken);
    } while (take(reader, "elif"));
    if (take(reader, "else"))
        read_list(reader, branch);
    take(reader, "fi");
}

static void read_case(struct reader *reader, struct branch branch)
{
    const struct pt_token *start = reader->at;
    while (reader->at < reader->end && !take(reader, "in"))
        reader->at++;
    branch = branch_on(reader, branch, ANSWER_UNKNOWN, start);
    do {
        skip_all(reader, "\n");
        if (is_at(reader, "esac"))
            break;
        while (reader->at < reader->end && !take(reader, ")"))
            reader->at++;
        read_list(reader, branch);
    } while (take(reader, ";;"));
    take(reader, "esac");
}

static void read_for(struct reader *reader, struct branch branch)
{
    pt_strings words = take_words(reader);
    while (reader->at < reader->end && !take(reader, "do"))
        reader->at++;
    const struct pt_token *body = reader->at;
    if (words.count < 3 || branch.is_skipped)
        read_list(reader, branch_on(reader, branch, ANSWER_UNKNOWN, body));
    for (size_t i = 2; i < words.count && !branch.is_skipped; i++) {
        const char *value = expanded(reader, words.items[i]);
        pt_table_put(reader->shell->arena, &reader->shell->variables, words.items[0],
                     strpbrk(value, "*?[ ") ? PT_UNKNOWN : value);
        reader->at = body;
        read_list(reader, branch);
    }
    take(reader, "done");
}

static bool read_function(struct reader *reader, struct branch branch)
{
    bool has_keyword = take(reader, "function");
    bool has_parentheses = reader->end - reader->at > 2 && pt_equal(reader->at[1].text, "(") &&
                           pt_equal(reader->at[2].text, ")");
    if (reader->at == reader->end || !(has_keyword || has_parentheses))
        return false;
    const char *name = reader->at->text;
    reader->at += has_parentheses ? 3 : 1;
    skip_all(reader, "\n");
    struct reader *body = pt_new(reader->shell->arena, struct reader);
    *body = *reader;
    if (!branch.is_skipped)
        pt_table_put(reader->shell->arena, &reader->shell->functions, name, body);
    branch.is_skipped = true;
    read_command(reader, branch);
    return true;
}

static enum answer read_command(struct reader *reader, struct branch branch)
{
    if (++branch.depth > DEEPEST_NESTING || ++reader->shell->tokens_read > MOST_TOKENS) {
        reader->at = reader->end;
        return ANSWER_UNKNOWN;
    }
    const struct pt_token *start = reader->at;
    if (take(reader, "!"))
        return opposite(read_command(reader, branch));
    if (take(reader, "if")) {
        read_if(reader, branch);
    } else if (take(reader, "case")) {
        read_case(reader, branch);
    } else if (take(reader, "for")) {
        read_for(reader, branch);
    } else if (take(reader, "while until")) {
        read_list(reader, branch);
        take(reader, "do");
        read_list(reader, branch_on(reader, branch, ANSWER_UNKNOWN, start));
        take(reader, "done");
    } else if (take(reader, "{ (")) {
        /* A subshell keeps its variables to itself. */
        branch.is_skipped = branch.is_skipped || start->is_operator;
        read_list(reader, branch);
        take(reader, "} )");
    } else if (!read_function(reader, branch)) {
        return read_simple_command(reader, branch);
    }
    return ANSWER_UNKNOWN;
}

/* Commands joined by "&&", "||" or "|". */
static enum answer read_chain(struct reader *reader, struct branch branch)
{
    const struct pt_token *start = reader->at;
    enum answer answer = read_command(reader, branch);
    while (is_at(reader, "&& || |")) {
        enum answer goes_on = is_at(reader, "&&") ? answer : opposite(answer);
        bool is_pipe = is_at(reader, "|");
        struct branch next = branch_on(reader, branch, is_pipe ? ANSWER_NO : goes_on, start);
        reader->at++;
        skip_all(reader, "\n");
        enum answer last = read_command(reader, next);
        if (is_pipe || goes_on == ANSWER_YES)
            answer = last;
    }
    return answer;
}

/* Up to a word that closes something. Gives the last command's answer. */
static enum answer read_list(struct reader *reader, struct branch branch)
{
    enum answer answer = ANSWER_UNKNOWN;
    for (skip_all(reader, "\n ; &");
         reader->at < reader->end && !is_at(reader, "then elif else fi do done esac ;; } )");
         skip_all(reader, "\n ; &"))
        answer = read_chain(reader, branch);
    return answer;
}

static void read_script(struct pt_shell *shell, struct pt_file *origin, const char *path,
                        const char *script, struct branch branch)
{
    pt_tokens tokens = pt_shell_tokens(shell->arena, script);
    shell->tokens_read += tokens.count;
    if (!tokens.count)
        return;
    const char *outer = pt_table_get(&shell->variables, "BASH_SOURCE");
    pt_table_put(shell->arena, &shell->variables, "BASH_SOURCE", path);
    struct reader reader = { shell, origin, tokens.items, .end = tokens.items + tokens.count };
    while (reader.at < reader.end) {
        read_list(&reader, branch);
        /* A closing word that nothing opened. */
        if (reader.at < reader.end)
            reader.at++;
    }
    pt_table_put(shell->arena, &shell->variables, "BASH_SOURCE", outer);
}

void pt_shell_read(struct pt_shell *shell, struct pt_file *origin, const char *path,
                   const char *script)
{
    read_script(shell, origin, path, script, (struct branch){ 0 });
}
