#include "venv_script.h"

#include <string.h>

#include "ptpack/util/log.h"
#include "scripts.h"
#include "shell_words.h"

/*
 * What venv, virtualenv and uv write, as globs. A line that is missing here does no harm: it only
 * has a script kept that need not be.
 */
static const char *const stock_conditions[] = {
    "if \\[*\\]*; then",
    "if ! \\[*\\]*; then",
    "elif \\[*\\]*; then",
    "if (\\[ \"$*OSTYPE*cygpath*; then",
    "case \"$(uname)\" in",
    "CYGWIN\\*|MSYS\\*|MINGW\\*)",
    "\\*)",
    ";;",
    "esac",
    "else",
    "fi",
    "}",
    "alias pydoc 2>/dev/null >/dev/null && unalias pydoc",
    "alias pydoc 2>/dev/null >/dev/null && unalias pydoc || true",
    "VIRTUAL_ENV=''\"$(dirname -- *)\"''",
};

static const char *const stock_commands[] = {
    "deactivate () {",
    "deactivate nondestructive",
    "unset -f deactivate",
    "pydoc () {",
    "python -m pydoc \"$@\"",
    "unset -f pydoc*",
    "hash -r*",
    "echo \"You must source this script: *",
    "echo \"Virtual environment directory\" *",
    "exit 33",
    "CURRENT_PATH=$(realpath *",
    "CURRENT_DIR=$(dirname *",
    "SCRIPT_PATH=\"$[{_]*",
    "export SCRIPT_PATH",
    "unset SCRIPT_PATH",
    "VIRTUAL_ENV=*",
    "export VIRTUAL_ENV=*",
    "export VIRTUAL_ENV",
    "unset VIRTUAL_ENV",
    "VIRTUAL_ENV_PROMPT=*",
    "export VIRTUAL_ENV_PROMPT",
    "unset VIRTUAL_ENV_PROMPT",
    "_VIRTUAL_PROMPT=*",
    "unset _VIRTUAL_PROMPT",
    "_OLD_*=*",
    "unset _OLD_*",
    "PATH=\"$VIRTUAL_ENV/bin:$PATH\"",
    "PATH=\"$VIRTUAL_ENV/\"bin\":$PATH\"",
    "[A-Z]*=\"$_OLD_[A-Z]*[A-Z]\"",
    "[A-Z]*=\"${_OLD_[A-Z]*:-}\"",
    "export PATH",
    "export PYTHONHOME",
    "unset PYTHONHOME",
    "PS1=*",
    "export PS1",
    "unset PS1",
    "PKG_CONFIG_PATH=\"${VIRTUAL_ENV}/lib/pkgconfig${PKG_CONFIG_PATH:+:${PKG_CONFIG_PATH}}\"",
    "export PKG_CONFIG_PATH",
    "unset PKG_CONFIG_PATH",
    "T[CK]*_LIBRARY=''",
    "export TCL_LIBRARY",
    "export TK_LIBRARY",
    "unset TCL_LIBRARY",
    "unset TK_LIBRARY",
};

static bool is_one_command(struct pt_arena *arena, const char *line)
{
    pt_tokens tokens = pt_shell_tokens(arena, line);
    pt_each(token, &tokens)
        if (pt_equal(token->text, ";") || pt_equal(token->text, "&&"))
            return false;
    return true;
}

static bool is_stock(struct pt_arena *arena, const pt_strings *lines)
{
    pt_each(each, lines) {
        const char *line = pt_trim(arena, *each);
        if (!*line || *line == '#' ||
            pt_any_glob_matches(stock_conditions, PT_COUNT(stock_conditions), line))
            continue;
        if (!is_one_command(arena, line) ||
            !pt_any_glob_matches(stock_commands, PT_COUNT(stock_commands), line))
            return false;
    }
    return true;
}

/* The script must leave our `deactivate` alone, and take the env's path from us: it quotes none. */
static const char *adapted_line(struct pt_arena *arena, const char *line, const char *next)
{
    const char *text = pt_trim(arena, line);
    int indent = (int)strspn(line, " \t");
    if ((pt_starts_with(text, "VIRTUAL_ENV=") || pt_starts_with(text, "export VIRTUAL_ENV=")) &&
        is_one_command(arena, text))
        return pt_format(arena, "%.*sexport VIRTUAL_ENV=\"$PTPACK_ACTIVE\"", indent, line);
    if (pt_starts_with(text, "if [ ! -d ") && strstr(next, "\"Virtual environment directory\""))
        return "if [ ! -d \"$PTPACK_ACTIVE\" ]; then";
    static const char *const naming_it[] = {
        "deactivate ()*",       "deactivate()*",
        "function deactivate*", "deactivate nondestructive*",
        "unset -f deactivate*",
    };
    if (!pt_any_glob_matches(naming_it, PT_COUNT(naming_it), text))
        return line;
    const char *name = strstr(line, "deactivate");
    return pt_format(arena, "%.*s" PT_VENV_DEACTIVATE "%s", (int)(name - line), line,
                     name + strlen("deactivate"));
}

static bool is_ours(const char *script)
{
    return strstr(script, "\n_ptpack_prefix=") != NULL;
}

static bool is_blank(struct pt_arena *arena, const char *line)
{
    return strchr("#", *pt_trim(arena, line)) != NULL;
}

/*
 * Gathers the lines that the user has added to the bin/activate of an env that we unpacked. Returns
 * false if some of ours are missing: then only what follows our end can be told from them.
 */
static bool find_added_lines(struct pt_arena *arena, const char *script, const char **added)
{
    static const char our_end[] = "\n    false\nfi\n";
    pt_strings ours = pt_split(arena, pt_script_activate_sh, '\n');
    pt_strings lines = pt_split(arena, script, '\n'), others = { 0 };
    size_t next = 0;
    pt_each(line, &lines) {
        while (next < ours.count && is_blank(arena, ours.items[next]))
            next++;
        if (next < ours.count && (pt_equal(*line, ours.items[next]) ||
                                  (pt_starts_with(*line, "_ptpack_prefix=") &&
                                   pt_starts_with(ours.items[next], "_ptpack_prefix="))))
            next++;
        else if (others.count || !is_blank(arena, *line))
            pt_push(arena, &others, *line);
    }
    const char *end = strstr(script, our_end);
    bool is_whole = next + 1 >= ours.count;
    *added = is_whole ? pt_join(arena, &others, "\n") : end ? end + strlen(our_end) : "";
    return is_whole;
}

bool pt_venv_script_read(const struct pt_env *env, struct pt_env_text *script, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    struct pt_env_text activate;
    if (!pt_env_read_text(env, "bin/activate", &activate, err))
        return false;
    pt_strings lines = pt_split(arena, activate.text, '\n');
    if (is_ours(activate.text)) {
        if (!pt_env_read_text(env, PT_VENV_SCRIPT_PATH, script, err))
            return false;
        const char *added;
        find_added_lines(arena, activate.text, &added);
        if (*pt_trim(arena, added))
            *script = (struct pt_env_text){ activate.file,
                                            pt_format(arena, "%s\n%s", script->text, added) };
        return true;
    }
    *script = (struct pt_env_text){ .text = "" };
    if (env->kind != PT_ENV_VENV || is_stock(arena, &lines))
        return true;
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i] =
            adapted_line(arena, lines.items[i], i + 1 < lines.count ? lines.items[i + 1] : "");
    *script = (struct pt_env_text){ activate.file, pt_join(arena, &lines, "\n") };
    return true;
}

/* The variable that a line for fish or csh exports, unless the stock scripts do so too. */
static const char *added_variable(struct pt_arena *arena, const char *line)
{
    static const char *const exporting[] = { "setenv *", "set -x *", "set -gx *", "set -xg *" };
    static const char *const stock[] = { "_*",         "VIRTUAL_ENV*",   "PATH",
                                         "PYTHONHOME", "T[CK]*_LIBRARY", "PKG_CONFIG_PATH" };
    line = pt_trim(arena, line);
    if (!pt_any_glob_matches(exporting, PT_COUNT(exporting), line))
        return NULL;
    const char *name = pt_split(arena, line, ' ').items[pt_starts_with(line, "setenv") ? 1 : 2];
    return pt_any_glob_matches(stock, PT_COUNT(stock), name) ? NULL : name;
}

bool pt_warn_of_lost_lines(const struct pt_env *env, struct pt_error *err)
{
    struct pt_env_text activate;
    const char *added;
    if (!pt_env_read_text(env, "bin/activate", &activate, err))
        return false;
    if (is_ours(activate.text) && !find_added_lines(env->arena, activate.text, &added))
        pt_warn("bin/activate is replaced, and its changes with it%s",
                *added ? ", except for the lines at its end" : "");

    static const char *const paths[] = { "bin/activate.csh", "bin/activate.fish" };
    for (size_t i = 0; i < PT_COUNT(paths) && env->kind == PT_ENV_VENV; i++) {
        struct pt_env_text script;
        if (!pt_env_read_text(env, paths[i], &script, err))
            return false;
        pt_strings lines = pt_split(env->arena, script.text, '\n'), names = { 0 };
        pt_each(line, &lines) {
            const char *name = added_variable(env->arena, *line);
            if (name)
                pt_strings_add(env->arena, &names, name);
        }
        if (names.count)
            pt_warn("%s is replaced, and its lines for %s with it; lines in bin/activate act in "
                    "every shell",
                    paths[i], pt_name_some(env->arena, &names));
    }
    return true;
}
