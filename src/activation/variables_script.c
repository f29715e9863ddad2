#include "variables_script.h"

#include <ctype.h>
#include <string.h>

#include "assignments.h"
#include "ptpack/format/project.h"
#include "ptpack/util/log.h"
#include "shell_reader.h"
#include "stored_variables.h"
#include "variables.h"
#include "venv_script.h"

const char *pt_double_quoted(struct pt_arena *arena, const char *text)
{
    pt_auto(buffer) struct pt_buffer quoted = { 0 };
    /* csh has no escapes between quotes, so each such character steps outside them. */
    for (; *text; text++)
        pt_buffer_printf(&quoted, strchr("\"$`\\", *text) ? "\"\\%c\"" : "%c", *text);
    return pt_memdup(arena, quoted.bytes, quoted.size);
}

static bool mentions(struct pt_arena *arena, const char *script, const char *name)
{
    return pt_glob_match(pt_format(arena, "*[!A-Za-z0-9_]%s[!A-Za-z0-9_]*", name),
                         pt_format(arena, " %s ", script));
}

/* The variables that a script assigns, but for those which deactivation sees to itself. */
static pt_strings assigned_in(const struct pt_shell *shell)
{
    pt_strings names = { 0 };
    pt_each(step, &shell->steps)
        if (step->is_assignment && !pt_equal(step->name, "PATH") && !pt_equal(step->name, "PS1") &&
            *step->name != '_')
            pt_strings_add(shell->arena, &names, step->name);
    return names;
}

static bool write_pixi_variables(const struct pt_env *env, struct pt_buffer *script,
                                 struct pt_error *err)
{
    struct pt_shell shell = { .arena = env->arena, .env = env };
    pt_activation_begin(env, &shell);
    if (!pt_activation_read_pixi(env, &shell, err))
        return false;
    pt_strings names = assigned_in(&shell);
    pt_each(name, &names)
        pt_buffer_printf(script, "    _ptpack_save %s\n", *name);
    return true;
}

/* Has deactivation restore what a venv's own script assigns. */
static void write_venv_variables(const struct pt_env *env, const struct pt_env_text *venv,
                                 struct pt_buffer *script)
{
    struct pt_shell shell = { .arena = env->arena };
    pt_shell_read(&shell, venv->file, PT_VENV_SCRIPT_PATH, venv->text);
    const char *start = strstr(venv->text, PT_VENV_DEACTIVATE) ?: "", *end = strstr(start, "\n}");
    const char *deactivate = end ? pt_memdup(env->arena, start, (size_t)(end - start)) : "";
    pt_strings names = assigned_in(&shell);
    pt_buffer_printf(script, "\n_ptpack_venv_variables() {\n");
    /* The script's own deactivation has the last word, except in fish and csh, which lack it. */
    pt_each(name, &names)
        pt_buffer_printf(
            script, "    %s_ptpack_save %s\n",
            mentions(env->arena, deactivate, *name) ? "[ -z \"${_ptpack_native-}\" ] || " : "",
            *name);
    pt_buffer_printf(script, "    :\n}\n");
}

static void write_own_value(struct pt_arena *arena, const char *variable, struct pt_buffer *script)
{
    const char *value = pt_double_quoted(arena, strchr(variable, '=') + 1);
    pt_buffer_printf(script, " \"%s\"\n", pt_fill_in_prefix(arena, value, "${PTPACK_ACTIVE}"));
}

/* A PATH that replaced the cluster's would be of no use, so it goes in front. */
static void write_own_variables(struct pt_arena *arena, const pt_strings *variables,
                                struct pt_buffer *script)
{
    const char *path = NULL;
    pt_buffer_printf(script, "\n_ptpack_own_variables() {\n");
    pt_each(variable, variables) {
        if (pt_starts_with(*variable, "PATH=")) {
            path = *variable;
        } else {
            pt_buffer_printf(script, "    _ptpack_set %s", pt_variable_key(arena, *variable));
            write_own_value(arena, *variable, script);
        }
    }
    pt_buffer_printf(script, "    :\n}\n\n_ptpack_own_path() {\n");
    if (path && !pt_equal(path, "PATH=")) {
        pt_buffer_printf(script, "    _ptpack_add_path");
        write_own_value(arena, path, script);
    }
    pt_buffer_printf(script, "    :\n}\n");
}

/* Shells expand a prompt each time that they show it. */
static const char *prompt_name(struct pt_arena *arena, const char *env_name)
{
    char *name = pt_strdup(arena, env_name);
    for (char *at = name; *at; at++)
        if (iscntrl((unsigned char)*at) || strchr("\"$`\\%!", *at))
            *at = '_';
    return name;
}

bool pt_variables_write(const struct pt_env *env, const pt_strings *variables,
                        struct pt_buffer *script, struct pt_error *err)
{
    static const char *const of_kind[] = {
        [PT_ENV_CONDA] = "    _ptpack_set CONDA_PREFIX \"$PTPACK_ACTIVE\"\n"
                         "    _ptpack_set CONDA_DEFAULT_ENV \"$PTPACK_NAME\"\n"
                         "    _ptpack_unset VIRTUAL_ENV\n",
        [PT_ENV_VENV] = "    _ptpack_set VIRTUAL_ENV \"$PTPACK_ACTIVE\"\n"
                        "    _ptpack_set VIRTUAL_ENV_PROMPT \"$PTPACK_NAME\"\n",
    };
    struct pt_stored_variables stored;
    struct pt_env_text venv;
    if (!pt_stored_variables_read(env, &stored, err) || !pt_venv_script_read(env, &venv, err))
        return false;
    pt_each(warning, &stored.warnings)
        pt_warn("%s", *warning);
    pt_buffer_printf(script,
                     "# What activation sets for this env.\n\n"
                     "_ptpack_env_variables() {\n    _ptpack_set PTPACK_NAME \"%s\"\n%s",
                     prompt_name(env->arena, env->name), of_kind[env->kind]);
    if (pt_env_has_project(env))
        pt_buffer_printf(script, "    _ptpack_set PTPACK_PROJECT \"$PTPACK_ACTIVE/%s\"\n",
                         PT_PROJECT_PLACE);
    if (!write_pixi_variables(env, script, err))
        return false;
    pt_each(variable, &stored.list)
        pt_buffer_printf(script, "    _ptpack_set %s \"%s\"\n", variable->name,
                         pt_double_quoted(env->arena, variable->value));
    pt_buffer_printf(script, "}\n");
    write_own_variables(env->arena, variables, script);
    if (venv.file)
        write_venv_variables(env, &venv, script);
    return true;
}
