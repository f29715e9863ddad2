#include "home_paths.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/activation/quoting.h"
#include "ptpack/util/path.h"
#include "variables_script.h"

/* The part of a word that follows the home folder, as far as it is certain. */
struct written_path {
    const char *text;  /* without quotes */
    const char *marks; /* its quotation marks, which must stay */
    size_t end;
};

static bool expands(enum pt_quoting quoting)
{
    return quoting == PT_UNQUOTED || quoting == PT_DOUBLE_QUOTED || quoting == PT_HERE_DOCUMENT;
}

static size_t home_size(const char *script, const enum pt_quoting *quoting, size_t at)
{
    static const char *const spellings[] = { "$HOME", "${HOME}" };
    for (size_t i = 0; i < PT_COUNT(spellings); i++)
        if (pt_starts_with(script + at, spellings[i]) && expands(quoting[at]))
            return strlen(spellings[i]);
    bool is_tilde = pt_starts_with(script + at, "~/") && quoting[at] == PT_UNQUOTED;
    return is_tilde && at && strchr("=: \t\n", script[at - 1]) ? 1 : 0;
}

static bool ends_path(const char *at, enum pt_quoting quoting)
{
    if (strchr(":;\n", *at) || (expands(quoting) && *at == '}'))
        return true;
    if (quoting == PT_UNQUOTED || quoting == PT_HERE_DOCUMENT)
        return strchr(" \t()<>|&`\"'", *at) != NULL;
    /* Between quotes a space is part of a name, unless an option or another path follows. */
    return *at == ' ' && strchr("-$/~\"", at[1]);
}

/* Whether it is ${LIST:+:...}, which leaves the name before it as it is. */
static bool adds_to_list(const char *expansion)
{
    const char *form = expansion + strcspn(expansion, ":+}");
    return pt_starts_with(expansion, "${") &&
           (pt_starts_with(form, ":+:") || pt_starts_with(form, "+:") ||
            pt_starts_with(form, ":+ "));
}

static struct written_path read_path(struct pt_arena *arena, const char *script,
                                     const enum pt_quoting *quoting, size_t start)
{
    size_t end = start, last_slash = start;
    for (; script[end]; end++) {
        if (quoting[end] == PT_QUOTE_MARK)
            continue;
        if (ends_path(script + end, quoting[end]))
            break;
        if (script[end] == '/')
            last_slash = end;
        if (expands(quoting[end]) && strchr("$`*?[{", script[end])) {
            if (!adds_to_list(script + end))
                end = last_slash;
            break;
        }
    }
    while (end > start && quoting[end - 1] == PT_QUOTE_MARK)
        end--;
    char *text = pt_alloc(arena, end - start + 1), *marks = pt_alloc(arena, end - start + 1);
    struct written_path path = { text, marks, end };
    for (size_t i = start; i < end; i++) {
        if (quoting[i] != PT_QUOTE_MARK)
            *text++ = script[i];
        else if (strchr("\"'$", script[i]))
            *marks++ = script[i];
    }
    return path;
}

const char *pt_respell_home_paths(const struct pt_env *env, const char *script)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *home = getenv("HOME");
    const char *variable = env->kind == PT_ENV_VENV ? "VIRTUAL_ENV" : "CONDA_PREFIX";
    const enum pt_quoting *quoting = pt_shell_quoting(arena, script);
    pt_auto(buffer) struct pt_buffer text = { 0 };
    size_t copied = 0;
    for (size_t at = 0; home && script[at]; at++) {
        size_t size = home_size(script, quoting, at);
        if (!size)
            continue;
        struct written_path path = read_path(arena, script, quoting, at + size);
        const char *place = *path.text == '/'
                                ? pt_env_place_of(env, pt_format(arena, "%s%s", home, path.text))
                                : NULL;
        if (!place)
            continue;
        const char *quote = quoting[at] == PT_UNQUOTED ? "\"" : "";
        pt_buffer_printf(&text, "%.*s%s${%s}%s%s%s%s%s", (int)(at - copied), script + copied, quote,
                         variable, *place ? "/" : "", pt_double_quoted(arena, place),
                         pt_ends_with(path.text, "/") ? "/" : "", quote, path.marks);
        copied = path.end;
        at = path.end - 1;
    }
    pt_buffer_printf(&text, "%s", script + copied);
    return copied ? pt_strdup(env->arena, text.bytes) : script;
}
