/* The KEY=VALUE list of --env. */
#include "variables.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/activation/activation.h"

bool pt_is_variable_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return *name && !isdigit((unsigned char)*name);
}

const char *pt_variable_key(struct pt_arena *arena, const char *variable)
{
    return pt_memdup(arena, variable, strcspn(variable, "="));
}

const char *pt_fill_in_prefix(struct pt_arena *arena, const char *value, const char *prefix)
{
    pt_strings parts = { 0 };
    for (const char *mark; (mark = strstr(value, PT_PREFIX_MARK));
         value = mark + strlen(PT_PREFIX_MARK))
        pt_push(arena, &parts, pt_memdup(arena, value, (size_t)(mark - value)));
    pt_push(arena, &parts, value);
    return pt_join(arena, &parts, prefix);
}

static bool merge(struct pt_arena *arena, const pt_strings *from, pt_strings *all,
                  struct pt_error *err)
{
    pt_each(variable, from) {
        const char *key = pt_variable_key(arena, *variable);
        if (!strchr(*variable, '=') || !pt_is_variable_name(key))
            return pt_fail(err, PT_USAGE,
                           "--env %s: expected KEY=VALUE, with letters, digits and _ in the KEY",
                           *variable);
        size_t index = 0;
        while (index < all->count && !pt_equal(pt_variable_key(arena, all->items[index]), key))
            index++;
        if (index < all->count)
            all->items[index] = *variable;
        else
            pt_push(arena, all, *variable);
    }
    return true;
}

bool pt_variables_gather(const struct pt_env *env, const pt_strings *given, pt_strings *all,
                         struct pt_error *err)
{
    pt_strings merged = { 0 };
    if (env->unpacked_from && !merge(env->arena, &env->unpacked_from->variables, &merged, err))
        return false;
    if (!merge(env->arena, given, &merged, err))
        return false;
    *all = merged;
    return true;
}
