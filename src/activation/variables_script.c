#include "variables_script.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "variables.h"

static const char package_variables[] = "etc/conda/env_vars.d";
static const char prefix_mark[] = "{prefix}";
/* What `conda env config vars unset` leaves in place of the value. */
static const char conda_unset[] = "***unset***";

const char *pt_double_quoted(struct pt_arena *arena, const char *text)
{
    pt_auto(buffer) struct pt_buffer quoted = { 0 };
    /* csh has no escapes between quotes, so each such character steps outside them. */
    for (; *text; text++)
        pt_buffer_printf(&quoted, strchr("\"$`\\", *text) ? "\"\\%c\"" : "%c", *text);
    return pt_memdup(arena, quoted.bytes, quoted.size);
}

/* Adds the variables of a JSON file of the env, at its top or under `key`, to `variables`. */
static bool read_conda_file(const struct pt_env *env, const char *path, const char *key,
                            json_t *variables, struct pt_error *err)
{
    const struct pt_file *file = pt_env_resolve(env, env->arena, path, NULL);
    if (!file || !pt_entry_has_content(&file->entry))
        return true;
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    size_t size = (size_t)PT_MIN(file->entry.size, PT_MIB);
    char *text = pt_alloc(env->arena, size + 1);
    if (!pt_read_at(fd, text, size, 0, err))
        return pt_wrap(err, "%s", path);

    struct pt_error problem;
    pt_auto(json) json_t *json = pt_json_parse(text, size, PT_FAILED, &problem);
    if (json)
        json_object_update(variables, key ? json_object_get(json, key) : json);
    else if (size)
        pt_warn("%s: %s; activation will not set its variables", path, problem.message);
    return true;
}

static bool read_conda_variables(const struct pt_env *env, json_t *variables, struct pt_error *err)
{
    pt_strings paths = { 0 };
    pt_each(file, &env->files) {
        const char *name = pt_path_below((*file)->entry.path, package_variables);
        if (name && *name)
            pt_push(env->arena, &paths, (*file)->entry.path);
    }
    pt_strings_sort(&paths);
    pt_each(path, &paths)
        if (!read_conda_file(env, *path, NULL, variables, err))
            return false;
    return read_conda_file(env, "conda-meta/state", "env_vars", variables, err);
}

static void write_conda_variables(struct pt_arena *arena, json_t *variables,
                                  struct pt_buffer *script)
{
    const char *name;
    json_t *json;
    json_object_foreach(variables, name, json) {
        pt_auto(heap) char *spelled = json_dumps(json, JSON_ENCODE_ANY);
        const char *value = json_is_string(json) ? json_string_value(json) : spelled;
        if (pt_equal(value, conda_unset))
            continue;
        /* conda refuses PATH too. */
        if (pt_is_variable_name(name) && !pt_equal(name, "PATH"))
            pt_buffer_printf(script, "    _ptpack_set %s \"%s\"\n", name,
                             pt_double_quoted(arena, value));
        else
            pt_warn("activation cannot set the env's variable %s", name);
    }
}

static void write_own_value(struct pt_arena *arena, const char *variable, struct pt_buffer *script)
{
    const char *rest = pt_double_quoted(arena, strchr(variable, '=') + 1);
    pt_buffer_printf(script, " \"");
    for (const char *mark; (mark = strstr(rest, prefix_mark)); rest = mark + strlen(prefix_mark))
        pt_buffer_printf(script, "%.*s${PTPACK_ACTIVE}", (int)(mark - rest), rest);
    pt_buffer_printf(script, "%s\"\n", rest);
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
    pt_auto(json) json_t *conda_variables = json_object();
    if (!read_conda_variables(env, conda_variables, err))
        return false;
    pt_buffer_printf(script,
                     "# What activation sets for this env.\n\n"
                     "_ptpack_env_variables() {\n    _ptpack_set PTPACK_NAME \"%s\"\n%s",
                     prompt_name(env->arena, env->name), of_kind[env->kind]);
    write_conda_variables(env->arena, conda_variables, script);
    pt_buffer_printf(script, "}\n");
    write_own_variables(env->arena, variables, script);
    return true;
}
