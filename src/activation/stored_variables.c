#include "stored_variables.h"

#include <ctype.h>
#include <string.h>

#include "env_text.h"
#include "variables.h"

/* What `conda env config vars unset` leaves in place of the value. */
static const char conda_unset[] = "***unset***";

static void put(struct pt_arena *arena, struct pt_stored_variables *stored,
                struct pt_stored_variable variable)
{
    pt_each(existing, &stored->list) {
        if (pt_equal(existing->name, variable.name)) {
            *existing = variable;
            return;
        }
    }
    pt_push(arena, &stored->list, variable);
}

/* Adds the variables of a JSON file of the env, at its top or under `key`. */
static bool read_file(const struct pt_env *env, const char *path, const char *key,
                      struct pt_stored_variables *stored, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    struct pt_env_text source;
    if (!pt_env_read_text(env, path, &source, err))
        return false;
    struct pt_error problem;
    pt_auto(json) json_t *json =
        pt_json_parse(source.text, strlen(source.text), PT_FAILED, &problem);
    if (!json && *source.text)
        pt_push(arena, &stored->warnings,
                pt_format(arena, "%s: %s; activation will not set its variables", path,
                          problem.message));
    json_t *variables = key ? json_object_get(json, key) : json, *value;
    const char *name;
    json_object_foreach(variables, name, value) {
        pt_auto(heap) char *spelled = json_dumps(value, JSON_ENCODE_ANY);
        const char *text = json_is_string(value) ? json_string_value(value) : spelled;
        put(arena, stored,
            (struct pt_stored_variable){ pt_strdup(arena, name), pt_strdup(arena, text),
                                         source.file });
    }
    return true;
}

static const char *upper_case(struct pt_arena *arena, const char *name)
{
    char *upper = pt_strdup(arena, name);
    for (char *at = upper; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return upper;
}

bool pt_stored_variables_read(const struct pt_env *env, struct pt_stored_variables *stored,
                              struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    struct pt_stored_variables all = { 0 };
    pt_strings paths = pt_env_list(env, "etc/conda/env_vars.d");
    pt_each(path, &paths)
        if (!read_file(env, *path, NULL, &all, err))
            return false;
    if (!read_file(env, "conda-meta/state", "env_vars", &all, err))
        return false;

    *stored = (struct pt_stored_variables){ .warnings = all.warnings };
    pt_each(variable, &all.list) {
        if (pt_equal(variable->value, conda_unset))
            continue;
        const char *upper = upper_case(arena, variable->name);
        /* conda refuses PATH too. */
        if (!pt_is_variable_name(upper) || pt_equal(upper, "PATH")) {
            pt_push(
                arena, &stored->warnings,
                pt_format(arena, "activation cannot set the env's variable %s", variable->name));
            continue;
        }
        /* conda sets the name in upper case, unless it is told to keep it as it is. */
        put(arena, stored, *variable);
        put(arena, stored, (struct pt_stored_variable){ upper, variable->value, variable->origin });
    }
    return true;
}
