#include "assignments.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/activation/activation.h"
#include "ptpack/util/path.h"
#include "stored_variables.h"
#include "variables.h"
#include "venv_script.h"

static void assign_own(const struct pt_env *env, const pt_strings *variables,
                       struct pt_shell *shell)
{
    pt_each(variable, variables) {
        const char *rest = strchr(*variable, '=') + 1, *value = "";
        for (const char *mark; (mark = strstr(rest, PT_PREFIX_MARK));
             rest = mark + strlen(PT_PREFIX_MARK))
            value = pt_format(env->arena, "%s%.*s%s", value, (int)(mark - rest), rest, env->prefix);
        pt_shell_assign(shell, NULL, pt_variable_key(env->arena, *variable),
                        pt_format(env->arena, "%s%s", value, rest));
    }
}

bool pt_activation_read(const struct pt_env *env, const pt_strings *variables,
                        struct pt_shell *shell, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    *shell = (struct pt_shell){ .arena = arena };
    pt_table_put(arena, &shell->variables, "HOME", getenv("HOME"));
    pt_table_put(arena, &shell->variables, "USER", getenv("USER"));
    pt_table_put(arena, &shell->variables, "PTPACK_ACTIVE", env->prefix);
    pt_table_put(arena, &shell->variables,
                 env->kind == PT_ENV_VENV ? "VIRTUAL_ENV" : "CONDA_PREFIX", env->prefix);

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
    /* Hooks cannot overrule --env. */
    assign_own(env, variables, shell);
    return true;
}

pt_strings pt_activation_folders(const struct pt_env *env, const pt_strings *variables,
                                 const char *key)
{
    pt_strings folders = { 0 };
    struct pt_shell shell;
    struct pt_error ignored; /* pt_observe_activation() reports it */
    if (!pt_activation_read(env, variables, &shell, &ignored))
        return folders;
    pt_strings fields = pt_split(env->arena, pt_table_get(&shell.variables, key) ?: "", ':');
    pt_each(field, &fields)
        if (**field == '/' && !strpbrk(*field, PT_INHERITED PT_UNKNOWN))
            pt_strings_add(env->arena, &folders, pt_path_fold(env->arena, *field));
    return folders;
}
