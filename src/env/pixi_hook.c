#include "pixi_hook.h"

#include <string.h>
#include <unistd.h>

#include "ptpack/locate/expand.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* Gives the end of the line at `text`, or NULL if a quote is not closed. `plain` gets its bytes. */
static const char *read_line(const char *text, struct pt_buffer *plain)
{
    char quote = '\0';
    for (; *text && (quote || *text != '\n'); text++) {
        if (*text == '\\' && quote != '\'' && text[1] && (!quote || strchr("\"$`\\", text[1])))
            pt_buffer_append(plain, ++text, 1);
        else if (quote ? *text != quote : *text != '\'' && *text != '"')
            pt_buffer_append(plain, text, 1);
        else if (quote)
            quote = '\0';
        else
            quote = *text;
    }
    return quote ? NULL : text;
}

static bool is_for_this_machine(const char *name)
{
    static const char *const globs[] = { "CONDA_PREFIX",      "CONDA_SHLVL",
                                         "CONDA_ENV_SHLVL_*", "CONDA_DEFAULT_ENV",
                                         "PIXI_IN_SHELL",     "PIXI_EXE",
                                         "PIXI_PROMPT",       "PS1" };
    return pt_any_glob_matches(globs, PT_COUNT(globs), name);
}

struct parser {
    struct pt_arena *arena;
    pt_pixi_steps *steps;
    const char *hooks; /* the env's own folder of them, once the prefix is known */
    bool has_seen_path;
};

static bool is_pixis_own(const struct pt_pixi_step *step)
{
    return step->name && (pt_starts_with(step->name, "PIXI_PROJECT_") ||
                          pt_starts_with(step->name, "PIXI_ENVIRONMENT_"));
}

/* Pixi prints its own variables in a new order each time, and a bundle must be repeatable. */
static void add_variable(struct parser *parser, struct pt_pixi_step step)
{
    pt_push(parser->arena, parser->steps, step);
    struct pt_pixi_step *steps = parser->steps->items;
    size_t at = parser->steps->count - 1;
    for (; at && is_pixis_own(&step) && is_pixis_own(&steps[at - 1]) &&
           strcmp(steps[at - 1].name, step.name) > 0;
         at--)
        steps[at] = steps[at - 1];
    steps[at] = step;
}

/* The same goes for the items of this list. */
static const char *sorted_platforms(struct pt_arena *arena, const char *list)
{
    pt_strings platforms = pt_split(arena, list, ',');
    pt_strings_sort(&platforms);
    return pt_shell_quote(arena, pt_join(arena, &platforms, ","));
}

static bool parse_export(struct parser *parser, const char *line, const char *plain)
{
    size_t size = strspn(line, NAME_CHARACTERS);
    if (!size || line[size] != '=')
        return false;
    const char *name = pt_memdup(parser->arena, line, size);
    if (pt_equal(name, "CONDA_PREFIX") && !parser->hooks)
        parser->hooks = pt_path_join(parser->arena, plain + size + 1, "etc/conda/activate.d");
    const char *word = line + size + 1;
    if (pt_equal(name, "PIXI_ENVIRONMENT_PLATFORMS"))
        word = sorted_platforms(parser->arena, plain + size + 1);
    /* The first PATH is this machine's, with the env in front. */
    if (pt_equal(name, "PATH") && !parser->has_seen_path)
        parser->has_seen_path = true;
    else if (!is_for_this_machine(name))
        add_variable(parser, (struct pt_pixi_step){ name, word });
    return true;
}

static bool parse_line(struct parser *parser, const char *line, const char *plain)
{
    if (pt_starts_with(line, "export "))
        return parse_export(parser, line + strlen("export "), plain + strlen("export "));
    if (!pt_starts_with(plain, ". /"))
        return false;
    const char *script = pt_strdup(parser->arena, plain + strlen(". "));
    if (!parser->hooks || !pt_path_below(script, parser->hooks))
        pt_push(parser->arena, parser->steps, (struct pt_pixi_step){ .word = script });
    return true;
}

bool pt_pixi_hook_parse(struct pt_arena *arena, const char *text, pt_pixi_steps *steps,
                        struct pt_error *err)
{
    struct parser parser = { .arena = arena, .steps = steps };
    for (;;) {
        text += strspn(text, "\n");
        /* A function that wraps pixi itself comes last. */
        if (!*text || pt_starts_with(text, "pixi()"))
            break;
        if (*text == '#') {
            text = strchrnul(text, '\n');
            continue;
        }
        pt_auto(buffer) struct pt_buffer plain = { 0 };
        const char *end = read_line(text, &plain);
        if (!end || !plain.size ||
            !parse_line(&parser, pt_memdup(arena, text, (size_t)(end - text)), plain.bytes))
            return pt_fail(err, PT_FAILED, "pixi printed a line that is not understood: %.*s",
                           (int)PT_MIN(strcspn(text, "=\n"), 80), text);
        text = end;
    }
    return parser.hooks || pt_fail(err, PT_FAILED, "pixi printed no activation");
}

static const char *find_pixi(struct pt_arena *arena)
{
    static const char *const usual[] = { "$PIXI_EXE", "$PIXI_HOME/bin/pixi", "~/.pixi/bin/pixi" };
    const char *pixi = pt_find_tool(arena, "pixi");
    for (size_t i = 0; !pixi && i < PT_COUNT(usual); i++) {
        const char *path = pt_expand_path(arena, usual[i]);
        if (path && pt_is_file(path) && access(path, X_OK) == 0)
            pixi = path;
    }
    return pixi;
}

bool pt_pixi_hook_ask(struct pt_arena *arena, const char *manifest, const char *environment,
                      pt_pixi_steps *steps, struct pt_error *err)
{
    /* With an env active, pixi would first print its deactivation. */
    static const char *const changes[] = { "CONDA_*",
                                           "PIXI_IN_SHELL",
                                           "PIXI_PROJECT_*",
                                           "PIXI_ENVIRONMENT_*",
                                           "PIXI_LOCKED",
                                           "PIXI_COLOR=never",
                                           NULL };
    const char *pixi = find_pixi(arena);
    if (!pixi)
        return pt_fail(err, PT_FAILED, "pixi is not on PATH");
    const char *const argv[] = { pixi,
                                 "shell-hook",
                                 "--frozen",
                                 "--no-install",
                                 "--no-completions",
                                 "--change-ps1=false",
                                 "--shell=bash",
                                 pt_format(arena, "--manifest-path=%s", manifest),
                                 pt_format(arena, "--environment=%s", environment),
                                 NULL };
    struct pt_captured result;
    if (!pt_capture(arena, argv, changes, &result, err))
        return false;
    if (result.status)
        return pt_fail(err, PT_FAILED, "pixi shell-hook failed: %s", result.complaint);
    /* Such as of a script that is missing. */
    if (strstr(result.complaint, "activation script"))
        pt_warn("pixi: %s", result.complaint);
    return pt_pixi_hook_parse(arena, result.output, steps, err);
}
