#include "home_paths.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/util/path.h"

static size_t home_size(const char *script, const char *at)
{
    static const char *const spellings[] = { "$HOME", "${HOME}" };
    for (size_t i = 0; i < PT_COUNT(spellings); i++)
        if (pt_starts_with(at, spellings[i]))
            return strlen(spellings[i]);
    return *at == '~' && at > script && strchr("=: ", at[-1]) ? 1 : 0;
}

const char *pt_respell_home_paths(const struct pt_env *env, const char *script)
{
    const char *home = getenv("HOME"), *copied = script;
    const char *variable = env->kind == PT_ENV_VENV ? "VIRTUAL_ENV" : "CONDA_PREFIX";
    pt_auto(buffer) struct pt_buffer text = { 0 };
    for (const char *at = script; home && *at; at++) {
        size_t size = home_size(script, at);
        const char *quote = size && at[size] == '"' ? "\"" : "", *rest = at + size + strlen(quote);
        if (!size || *rest != '/')
            continue;
        const char *end = rest + strcspn(rest, " \t\n\"'`:;()<>|&$\\{}*?[");
        const char *place =
            pt_env_place_of(env, pt_format(env->arena, "%s%.*s", home, (int)(end - rest), rest));
        if (!place)
            continue;
        pt_buffer_printf(&text, "%.*s${%s}%s%s%s%s", (int)(at - copied), copied, variable, quote,
                         *place ? "/" : "", place, end[-1] == '/' ? "/" : "");
        copied = end;
        at = end - 1;
    }
    pt_buffer_printf(&text, "%s", copied);
    return copied == script ? script : pt_strdup(env->arena, text.bytes);
}
