#include "ptpack/relocate/shebang.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/util/path.h"

#define SH_LINE "#!/bin/sh\n"
#define ENV_START "#!/usr/bin/env "
#define SCRIPT_ARGUMENTS " \"$0\" \"$@\""
/* The trampoline of pip, uv and conda. Python takes it for the script's docstring. */
#define INSTALLER_EXEC SH_LINE "'''exec' "
/* Ours, with which the docstring and __future__ imports keep their places. */
#define OUR_EXEC PT_FOR_THE_SHELL "exec "

/* The start of a script, taken apart. */
struct start {
    const char *before; /* all up to the interpreter */
    const char *interpreter;
    const char *after; /* the rest of the line, without the newline */
    const char *rest;  /* from the newline on */
};

static struct start take_apart(struct pt_arena *arena, const struct pt_record *record,
                               const char *prefix)
{
    const char *before = record->parts.items[0];
    const char *path = pt_join(arena, &record->parts, prefix) + strlen(before);
    const char *after = path + strlen(prefix) + strcspn(record->parts.items[1], " \t\n");
    const char *rest = strchrnul(after, '\n');
    return (struct start){ before, pt_memdup(arena, path, (size_t)(after - path)),
                           pt_memdup(arena, after, (size_t)(rest - after)), rest };
}

bool pt_is_python(const char *interpreter)
{
    const char *name = pt_path_name(interpreter);
    return pt_starts_with(name, "python") || pt_starts_with(name, "pypy");
}

/* A dollar sign starts a variable, which only a shell expands. */
static bool kernel_takes(const struct start *start)
{
    return !strpbrk(start->interpreter, " \t$") &&
           strlen(start->before) + strlen(start->interpreter) + strlen(start->after) <=
               PT_SHEBANG_LIMIT;
}

static bool trampoline_takes(const struct start *start)
{
    return pt_is_python(start->interpreter) && !strpbrk(start->interpreter, "\"`\\") &&
           !strchr(start->after, '\'');
}

void pt_shebang_render(const struct pt_record *record, const char *prefix, struct pt_buffer *text)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct start start = take_apart(arena, record, prefix);
    bool is_shell_word = pt_equal(start.before, INSTALLER_EXEC);
    if (!is_shell_word && !kernel_takes(&start) && trampoline_takes(&start)) {
        /* The kernel passes all that follows as one argument. A coding line must stay second. */
        const char *argument = pt_trim(arena, start.after);
        pt_buffer_printf(text, SH_LINE "%s" OUR_EXEC "\"%s\"%s" SCRIPT_ARGUMENTS "\n",
                         *start.rest ? start.rest + 1 : "", start.interpreter,
                         *argument ? pt_format(arena, " '%s'", argument) : "");
    } else if (!kernel_takes(&start) && pt_starts_with(record->packed, ENV_START)) {
        /* It cannot be bound here either, and as it is it works after activation. */
        pt_buffer_printf(text, "%s", record->packed);
    } else {
        const char *quote = is_shell_word && strpbrk(prefix, " \t$&()*;<>?[{|") ? "\"" : "";
        pt_buffer_printf(text, "%s%s%s%s%s%s", start.before, quote, start.interpreter, quote,
                         start.after, start.rest);
    }
}

bool pt_shebang_works(const struct pt_record *record, const char *prefix)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct start start = take_apart(arena, record, prefix);
    return pt_equal(start.before, INSTALLER_EXEC) || kernel_takes(&start) ||
           trampoline_takes(&start);
}

static bool skip(const char **at, const char *text)
{
    if (!pt_starts_with(*at, text))
        return false;
    *at += strlen(text);
    return true;
}

/* Consumes a word between two of `quote`, on one line; NULL if there is none. */
static const char *take_quoted(struct pt_arena *arena, const char **at, char quote)
{
    const char *word = *at + 1, *end = **at == quote ? strchr(word, quote) : NULL;
    if (!end || memchr(word, '\n', (size_t)(end - word)))
        return NULL;
    *at = end + 1;
    return pt_memdup(arena, word, (size_t)(end - word));
}

static const char *take_line(struct pt_arena *arena, const char **at)
{
    const char *line = *at;
    *at = strchrnul(line, '\n');
    if (**at == '\n')
        (*at)++;
    return pt_memdup(arena, line, (size_t)(*at - line));
}

const char *pt_take_coding_line(struct pt_arena *arena, const char **at)
{
    const char *next = *at, *line = take_line(arena, &next);
    if (line[strspn(line, " \t")] != '#' || !pt_ends_with(line, "\n") ||
        !(strstr(line, "coding:") || strstr(line, "coding=")))
        return "";
    *at = next;
    return line;
}

/* These two consume a trampoline, and give the plain start that it stands for, or NULL. */
static const char *take_our_trampoline(struct pt_arena *arena, const char **at)
{
    if (!skip(at, SH_LINE))
        return NULL;
    const char *coding = pt_take_coding_line(arena, at);
    const char *interpreter = skip(at, OUR_EXEC) ? take_quoted(arena, at, '"') : NULL;
    const char *argument =
        pt_starts_with(*at, " '") && skip(at, " ") ? take_quoted(arena, at, '\'') : NULL;
    if (!interpreter || !skip(at, SCRIPT_ARGUMENTS "\n"))
        return NULL;
    return pt_format(arena, "#!%s%s%s\n%s", interpreter, argument ? " " : "",
                     argument ? argument : "", coding);
}

static const char *take_installer_trampoline(struct pt_arena *arena, const char **at)
{
    if (!skip(at, INSTALLER_EXEC) || (**at != '"' && **at != '\''))
        return NULL;
    const char *interpreter = take_quoted(arena, at, **at);
    if (!interpreter || !pt_is_python(interpreter) || !skip(at, SCRIPT_ARGUMENTS) ||
        !(skip(at, " #'''\n") || skip(at, "\n' '''\n")))
        return NULL;
    return pt_format(arena, "#!%s\n%s", interpreter, pt_take_coding_line(arena, at));
}

/* Consumes the lines that a record needs, and gives them as they should be written. */
static const char *take_start(struct pt_arena *arena, const char **at, bool keep_form)
{
    const char *head = *at, *plain = take_our_trampoline(arena, at);
    if (!plain && !keep_form) {
        *at = head;
        plain = take_installer_trampoline(arena, at);
    }
    if (plain)
        return plain;
    *at = head;
    const char *first = take_line(arena, at);
    const char *second = pt_starts_with(head, INSTALLER_EXEC) ? take_line(arena, at)
                                                              : pt_take_coding_line(arena, at);
    return pt_format(arena, "%s%s", first, second);
}

/* Cuts `text` at each whole old prefix. */
static pt_strings cut_at_prefixes(struct pt_arena *arena, const struct pt_matcher *matcher,
                                  const char *text)
{
    pt_strings parts = { 0 };
    const char *end = text + strlen(text), *uncut = text, *place = "";
    for (const char *at = text; (at = strchr(at, '/'));) {
        const struct pt_old_prefix *prefix = pt_matcher_at(matcher, at, end);
        if (!prefix || prefix->use != PT_PREFIX_REWRITTEN ||
            !pt_ends_name(at + prefix->size, end) ||
            !pt_starts_path(text, at, prefix->is_top_level)) {
            at++;
            continue;
        }
        pt_push(arena, &parts, pt_format(arena, "%s%.*s", place, (int)(at - uncut), uncut));
        place = prefix->parts.items[1];
        at += prefix->size;
        uncut = at;
    }
    pt_push(arena, &parts, pt_format(arena, "%s%s", place, uncut));
    return parts;
}

bool pt_shebang_plan(struct pt_arena *arena, const struct pt_matcher *matcher, const char *head,
                     bool keep_form, struct pt_record *record)
{
    if (!pt_starts_with(head, "#!"))
        return false;
    const char *end = head;
    pt_strings parts = cut_at_prefixes(arena, matcher, take_start(arena, &end, keep_form));
    const char *before = parts.items[0];
    *record = (struct pt_record){ .kind = PT_RECORD_SHEBANG,
                                  .packed = pt_memdup(arena, head, (size_t)(end - head)),
                                  .parts = parts };
    if (parts.count < 2 || end - head >= PT_SCRIPT_HEAD_SIZE)
        return false;
    /* The first prefix must start the interpreter's path, not an argument. */
    const char *after_mark = before + strlen("#!");
    return after_mark[strspn(after_mark, " \t")] == '\0' || pt_equal(before, INSTALLER_EXEC);
}

const char *pt_shebang_plan_unbound(struct pt_arena *arena, const struct pt_old_prefix *prefix,
                                    const char *head, struct pt_record *record)
{
    const char *end = head;
    if (!skip(&end, ENV_START))
        return NULL;
    const char *line = take_line(arena, &end), *coding = pt_take_coding_line(arena, &end);
    *record = (struct pt_record){ .kind = PT_RECORD_SHEBANG,
                                  .packed = pt_memdup(arena, head, (size_t)(end - head)) };
    pt_push(arena, &record->parts, "#!");
    pt_push(arena, &record->parts,
            pt_format(arena, "%s/bin/%s%s", prefix->parts.items[1], line, coding));
    struct pt_record installed = { 0 };
    pt_push(arena, &installed.parts, "#!");
    pt_push(arena, &installed.parts, pt_format(arena, "/bin/%s", line));
    struct start start = take_apart(arena, &installed, prefix->text);
    return isalnum((unsigned char)*line) && !kernel_takes(&start) ? pt_path_name(start.interpreter)
                                                                  : NULL;
}
