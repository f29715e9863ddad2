#include "assignments.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "ptpack/activation/activation.h"
#include "ptpack/format/module.h"
#include "ptpack/format/project.h"
#include "ptpack/util/path.h"
#include "stored_variables.h"
#include "variables.h"
#include "venv_script.h"

static void assign_own(const struct pt_env *env, const pt_strings *variables,
                       struct pt_shell *shell)
{
    pt_each(variable, variables) {
        const char *value = pt_fill_in_prefix(env->arena, strchr(*variable, '=') + 1, env->prefix);
        pt_shell_assign(shell, NULL, pt_variable_key(env->arena, *variable), value);
    }
}

bool pt_env_has_project(const struct pt_env *env)
{
    return pt_project_root(&env->roots) ||
           (env->unpacked_from && pt_project_root(&env->unpacked_from->roots));
}

void pt_activation_begin(const struct pt_env *env, struct pt_shell *shell)
{
    struct pt_arena *arena = env->arena;
    pt_table_put(arena, &shell->variables, "OSTYPE", "linux-gnu");
    pt_table_put(arena, &shell->variables, "HOME", getenv("HOME"));
    pt_table_put(arena, &shell->variables, "USER", getenv("USER"));
    pt_table_put(arena, &shell->variables, "PTPACK_ACTIVE", env->prefix);
    pt_table_put(arena, &shell->variables,
                 env->kind == PT_ENV_VENV ? "VIRTUAL_ENV" : "CONDA_PREFIX", env->prefix);
    if (pt_env_has_project(env))
        pt_table_put(arena, &shell->variables, "PTPACK_PROJECT",
                     pt_path_join(arena, env->prefix, PT_PROJECT_PLACE));
}

bool pt_activation_read_pixi(const struct pt_env *env, struct pt_shell *shell, struct pt_error *err)
{
    struct pt_env_text script;
    if (!pt_env_read_text(env, PT_PIXI_SCRIPT_PATH, &script, err))
        return false;
    pt_table_put(env->arena, &shell->variables, "_ptpack_scripts_run", "sh");
    pt_shell_read(shell, script.file, pt_path_join(env->arena, env->prefix, PT_PIXI_SCRIPT_PATH),
                  script.text);
    return true;
}

static bool read_scripts(const struct pt_env *env, const pt_strings *variables, const char *watched,
                         const char *value, struct pt_shell *shell, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    *shell = (struct pt_shell){ arena, env, watched, .is_exported = value != pt_shell_unset };
    pt_table_put(arena, &shell->variables, watched, value);
    pt_activation_begin(env, shell);

    struct pt_stored_variables stored;
    struct pt_env_text script;
    if (!pt_stored_variables_read(env, &stored, err) || !pt_venv_script_read(env, &script, err))
        return false;
    pt_each(variable, &stored.list)
        pt_shell_assign(shell, variable->origin, variable->name, variable->value);
    assign_own(env, variables, shell);
    pt_shell_read(shell, script.file, pt_path_join(arena, env->prefix, "bin/activate"),
                  script.text);
    pt_strings hooks = pt_env_list(env, "etc/conda/activate.d");
    pt_each(hook, &hooks) {
        if (!pt_ends_with(*hook, ".sh"))
            continue;
        if (!pt_env_read_text(env, *hook, &script, err))
            return false;
        pt_shell_read(shell, script.file, pt_path_join(arena, env->prefix, *hook), script.text);
    }
    if (!pt_activation_read_pixi(env, shell, err))
        return false;
    /* Hooks cannot overrule --env. */
    assign_own(env, variables, shell);
    if (!shell->failure)
        return true;
    *err = *shell->failure;
    return pt_wrap(err, "reading what activation sources");
}

bool pt_activation_read(const struct pt_env *env, const pt_strings *variables, const char *watched,
                        struct pt_readings *readings, struct pt_error *err)
{
    return read_scripts(env, variables, watched, PT_CALLERS_FOLDERS, &readings->if_set, err) &&
           read_scripts(env, variables, watched, pt_shell_unset, &readings->if_unset, err);
}

static struct pt_activation_path path_of(const struct pt_shell *shell)
{
    struct pt_arena *arena = shell->arena;
    struct pt_activation_path path = { 0 };
    const char *value = pt_table_get(&shell->variables, shell->watched);
    size_t ahead = SIZE_MAX; /* how many come before the caller's */
    pt_strings fields = pt_split(arena, value, ':');
    pt_each(field, &fields) {
        if (pt_equal(*field, PT_CALLERS_FOLDERS))
            ahead = PT_MIN(ahead, path.folders.count);
        else if (**field == '/' && !strpbrk(*field, PT_INHERITED PT_UNKNOWN PT_CALLERS_FOLDERS))
            pt_strings_add(arena, &path.folders, pt_path_fold(arena, *field));
    }
    path.appended = path.folders.count - PT_MIN(ahead, path.folders.count);
    path.replaces = !strpbrk(value, PT_UNKNOWN PT_CALLERS_FOLDERS) &&
                    !pt_table_get(&shell->doubtful, shell->watched);
    return path;
}

static pt_strings exported_folders(const struct pt_shell *shell)
{
    return shell->is_exported ? path_of(shell).folders : (pt_strings){ 0 };
}

bool pt_readings_agree(const struct pt_readings *readings)
{
    pt_strings if_set = path_of(&readings->if_set).folders;
    pt_strings if_unset = exported_folders(&readings->if_unset);
    pt_each(folder, &if_set)
        if (!pt_strings_contain(&if_unset, *folder))
            return false;
    return if_set.count == if_unset.count;
}

bool pt_activation_path(const struct pt_env *env, const pt_strings *variables, const char *key,
                        struct pt_activation_path *path, struct pt_error *err)
{
    struct pt_readings readings;
    if (!pt_activation_read(env, variables, key, &readings, err))
        return false;
    *path = path_of(&readings.if_set);
    if (!path->folders.count)
        path->folders = exported_folders(&readings.if_unset);
    return true;
}

bool pt_activation_preloads(const struct pt_env *env, const pt_strings *variables,
                            pt_strings *preloads, struct pt_error *err)
{
    struct pt_shell shell;
    if (!read_scripts(env, variables, "LD_PRELOAD", pt_shell_unset, &shell, err))
        return false;
    *preloads = (pt_strings){ 0 };
    /* One that hangs on a condition may have been exported under it. */
    bool may_be_exported = shell.is_exported || pt_table_get(&shell.doubtful, shell.watched);
    const char *value = may_be_exported ? pt_table_get(&shell.variables, shell.watched) : "";
    char *rest;
    for (const char *entry = strtok_r(pt_strdup(env->arena, value), " :", &rest); entry;
         entry = strtok_r(NULL, " :", &rest)) {
        if (strpbrk(entry, PT_INHERITED PT_UNKNOWN))
            continue;
        const char *place = *entry == '/' ? pt_env_place_of(env, entry) : NULL;
        pt_strings_add(env->arena, preloads, place ? place : entry);
    }
    return true;
}
