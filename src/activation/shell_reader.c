#include "shell_reader.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "shell_commands.h"

enum {
    DEEPEST_NESTING = 64,
    /* Functions that call each other could go on for ever. */
    MOST_TOKENS = 200000,
    LONGEST_SCRIPT = 16 * 1024 * 1024,
};

/* In order of likelihood. The answers for "here" hold on the laptop, and perhaps nowhere else. */
enum answer {
    ANSWER_NO,
    ANSWER_NO_HERE,
    ANSWER_UNKNOWN,
    ANSWER_YES_HERE,
    ANSWER_YES,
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

static enum answer answer_of(bool is_true)
{
    return is_true ? ANSWER_YES : ANSWER_NO;
}

static enum answer opposite(enum answer answer)
{
    return (enum answer)(ANSWER_YES - answer);
}

/* Whether each part of the condition read since `start` tests the watched variable. */
static bool is_guard(const struct reader *reader, const struct pt_token *start)
{
    bool tests_it = false;
    for (const struct pt_token *token = start; token < reader->at; token++) {
        if (is_one_of(token->text, "&& || -a -o")) {
            if (!tests_it)
                return false;
            tests_it = false;
        }
        tests_it = tests_it || pt_script_uses_watched(reader->shell, token->text);
    }
    return tests_it;
}

/* The branch that is taken if the condition read since `start` holds. */
static struct branch branch_on(const struct reader *reader, struct branch branch,
                               enum answer answer, const struct pt_token *start)
{
    branch.is_skipped = branch.is_skipped || answer < ANSWER_UNKNOWN;
    if (answer != ANSWER_YES && !branch.is_skipped && branch.certainty != DOUBTFUL)
        branch.certainty = is_guard(reader, start) ? GUARDED : DOUBTFUL;
    return branch;
}

/* A script may name a file by its place in the unpacked env, as in $PTPACK_PROJECT/setup.sh. */
static const char *source_of(const struct pt_shell *shell, const char *path)
{
    const char *place = shell->env ? pt_path_below(path, shell->env->prefix) : NULL;
    if (!place || access(path, F_OK) == 0)
        return path;
    const struct pt_file *file = pt_env_resolve(shell->env, shell->arena, place, NULL);
    return file && file->source ? file->source : path;
}

static enum answer decide_presence(const struct pt_shell *shell, const char *path)
{
    bool is_here = access(source_of(shell, path), F_OK) == 0;
    if (pt_equal(path, "/") || (shell->env && pt_env_place_of(shell->env, path)))
        return answer_of(is_here);
    /* A preload that only the cluster has is judged there, and does no harm where it is absent. */
    if (pt_equal(shell->watched, "LD_PRELOAD"))
        return ANSWER_UNKNOWN;
    return is_here ? ANSWER_YES_HERE : ANSWER_NO_HERE;
}

static enum answer decide_test(const struct reader *reader, const char **words, size_t count)
{
    if (count > 1 && pt_equal(words[0], "!"))
        return opposite(decide_test(reader, words + 1, count > 4 ? 0 : count - 1));
    const char *values[3];
    if (count > PT_COUNT(values))
        return ANSWER_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        values[i] = pt_script_known_value(reader, words[i]);
        if (!values[i] || strpbrk(values[i], "*?["))
            return ANSWER_UNKNOWN;
    }
    if (count == 1 && pt_script_uses_watched(reader->shell, words[0]))
        return answer_of(*values[0] != '\0');
    if (count == 3 && is_one_of(values[1], "= == !="))
        return answer_of(pt_equal(values[0], values[2]) != pt_equal(values[1], "!="));
    if (count == 2 && is_one_of(values[0], "-n -z"))
        return answer_of((*values[1] != '\0') == pt_equal(values[0], "-n"));
    if (count == 2 && is_one_of(values[0], "-d -e -f -r") && *values[1] == '/')
        return decide_presence(reader->shell, values[1]);
    return ANSWER_UNKNOWN;
}

static enum answer read_command(struct reader *reader, struct branch branch);

static void note_gap(const struct reader *reader, const char *command)
{
    pt_push(reader->shell->arena, &reader->shell->gaps, (struct pt_gap){ reader->origin, command });
}

static void call_function(const struct reader *caller, struct branch branch,
                          const struct reader *function)
{
    struct pt_shell *shell = caller->shell;
    struct reader body = { shell, caller->origin, function->at, function->end,
                           .is_function = true };
    read_command(&body, branch);
    pt_each(hidden, &body.locals) {
        pt_script_put_variable(shell, hidden->name, hidden->value, hidden->is_doubtful);
        if (pt_equal(hidden->name, shell->watched))
            shell->is_exported = hidden->is_exported;
    }
}

/* False if the laptop has no such script. */
static bool read_sourced(const struct reader *reader, struct branch branch, const char *word)
{
    struct pt_shell *shell = reader->shell;
    const char *path = pt_script_expand(reader, word);
    if (*path != '/' || strpbrk(path, PT_INHERITED PT_UNKNOWN))
        return false;
    const char *source = source_of(shell, path);
    /* A script that travels alone has its neighbours on the laptop only. */
    if (source != path && pt_env_root_at(shell->env, source))
        path = source;
    struct stat status;
    if (stat(source, &status) == 0 ? !S_ISREG(status.st_mode) : errno == ENOENT || errno == ENOTDIR)
        return false;
    pt_auto(buffer) struct pt_buffer script = { 0 };
    struct pt_error err = { 0 };
    if (pt_script_uses_doubtful(shell, word))
        branch.certainty = DOUBTFUL;
    if (pt_read_file(AT_FDCWD, source, LONGEST_SCRIPT, &script, &err)) {
        read_script(shell, reader->origin, path, pt_memdup(shell->arena, script.bytes, script.size),
                    branch);
    } else if (!shell->failure) {
        shell->failure = pt_new(shell->arena, struct pt_error);
        *shell->failure = err;
    }
    return true;
}

/* False if its text is not known. */
static bool read_eval(const struct reader *reader, struct branch branch,
                      const pt_strings *arguments)
{
    struct pt_shell *shell = reader->shell;
    pt_strings words = { 0 };
    pt_each(argument, arguments) {
        const char *word = pt_script_known_value(reader, *argument);
        if (!word)
            return false;
        pt_push(shell->arena, &words, word);
    }
    read_script(shell, reader->origin, pt_table_get(&shell->variables, "BASH_SOURCE"),
                pt_join(shell->arena, &words, " "), branch);
    return true;
}

/* These are shell functions that change the variables of whoever calls them. */
static bool loads_software(const char *command, const char *action)
{
    if (is_one_of(command, "module ml"))
        return *action && !is_one_of(action, "list avail use");
    return is_one_of(command, "spack conda mamba micromamba") &&
           is_one_of(action, "load env activate");
}

static void follow_command(const struct reader *reader, struct branch branch, const char *command,
                           const pt_strings *arguments)
{
    struct pt_shell *shell = reader->shell;
    pt_each(word, arguments) {
        pt_script_note_argument(reader, command, *word);
        pt_script_note_substituted_words(reader, *word);
    }
    const char *first = arguments->count ? arguments->items[0] : "";
    const struct reader *function = pt_table_get(&shell->functions, command);
    bool is_followed = !loads_software(command, first);
    if (function)
        call_function(reader, branch, function);
    else if (is_one_of(command, ". source"))
        is_followed = read_sourced(reader, branch, first);
    else if (pt_equal(command, "eval"))
        is_followed = read_eval(reader, branch, arguments);
    if (!is_followed)
        note_gap(reader, command);
}

static enum answer read_simple_command(struct reader *reader, struct branch branch)
{
    pt_strings words = take_words(reader);
    if (branch.is_skipped || reader->has_returned)
        return ANSWER_UNKNOWN;
    if (reader->may_have_returned)
        branch.certainty = DOUBTFUL;
    size_t first = 0;
    while (first < words.count && pt_script_is_assignment(words.items[first]))
        first++;
    /* Before a command, assignments hold for it alone. */
    if (first == words.count) {
        pt_each(word, &words)
            pt_script_assign(reader, branch, *word);
        return ANSWER_YES;
    }
    if (first + 1 < words.count && is_one_of(words.items[first], "command builtin"))
        first++;
    const char *command = pt_script_expand(reader, words.items[first]);
    pt_strings arguments = { .items = words.items + first + 1, .count = words.count - first - 1 };
    if (is_one_of(command, "[ [[") && arguments.count)
        return decide_test(reader, arguments.items, arguments.count - 1);
    if (pt_equal(command, "test"))
        return decide_test(reader, arguments.items, arguments.count);
    if (is_one_of(command, "export declare typeset readonly local")) {
        pt_script_declare(reader, branch, command, &arguments);
    } else if (pt_equal(command, "unset")) {
        pt_each(word, &arguments)
            pt_script_unset(reader, branch, *word);
    } else if (pt_equal(command, "set")) {
        pt_script_set_options(reader->shell, &arguments);
    } else if (is_one_of(command, "return exit")) {
        reader->has_returned = branch.certainty == SURE;
        /* After an `exit`, no job is left to run. */
        reader->may_have_returned |= branch.certainty == DOUBTFUL && pt_equal(command, "return");
    } else if (pt_equal(command, ":")) {
        pt_each(word, &arguments)
            pt_script_assign_default(reader, branch, *word);
    } else if (!is_one_of(command, "echo printf")) {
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

/* Reads the patterns of one branch of a `case`. The subject is NULL if it is not known. */
static enum answer match_patterns(struct reader *reader, const char *subject)
{
    enum answer answer = ANSWER_NO;
    for (; reader->at < reader->end && !take(reader, ")"); reader->at++) {
        if (reader->at->is_operator)
            continue;
        const char *pattern = pt_script_known_value(reader, reader->at->text);
        if (pt_equal(pattern, "*") || (subject && pattern && fnmatch(pattern, subject, 0) == 0))
            answer = ANSWER_YES;
        else if (!subject || !pattern)
            answer = PT_MAX(answer, ANSWER_UNKNOWN);
    }
    return answer;
}

static void read_case(struct reader *reader, struct branch branch)
{
    const struct pt_token *start = reader->at;
    const char *subject = start < reader->end ? pt_script_known_value(reader, start->text) : NULL;
    while (reader->at < reader->end && !take(reader, "in"))
        reader->at++;
    const struct branch undecided = branch_on(reader, branch, ANSWER_UNKNOWN, start);
    do {
        skip_all(reader, "\n");
        if (is_at(reader, "esac"))
            break;
        enum answer answer = match_patterns(reader, subject);
        if (answer == ANSWER_UNKNOWN)
            branch.certainty = undecided.certainty;
        struct branch taken = branch;
        taken.is_skipped |= answer == ANSWER_NO;
        branch.is_skipped |= answer == ANSWER_YES;
        read_list(reader, taken);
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
        const char *value = pt_script_expand(reader, words.items[i]);
        pt_script_note_argument(reader, "for", words.items[i]);
        pt_script_put_variable(reader->shell, words.items[0],
                               strpbrk(value, "*?[ ") ? PT_UNKNOWN : value,
                               pt_script_uses_doubtful(reader->shell, words.items[i]));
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
    if (++branch.depth > DEEPEST_NESTING || ++reader->shell->tokens_read > MOST_TOKENS ||
        reader->shell->bytes_expanded > PT_MOST_BYTES_EXPANDED) {
        note_gap(reader, NULL);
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
        bool needs_both = is_at(reader, "&&");
        enum answer goes_on = needs_both ? answer : opposite(answer);
        bool is_pipe = is_at(reader, "|");
        struct branch next = branch_on(reader, branch, is_pipe ? ANSWER_NO : goes_on, start);
        reader->at++;
        skip_all(reader, "\n");
        enum answer last = read_command(reader, next);
        if (is_pipe)
            answer = last;
        else if (goes_on >= ANSWER_UNKNOWN)
            answer = needs_both ? PT_MIN(answer, last) : PT_MAX(answer, last);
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
    if (pt_shell_is_unclosed(shell->arena, script))
        pt_push(shell->arena, &shell->gaps, (struct pt_gap){ origin, NULL });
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
