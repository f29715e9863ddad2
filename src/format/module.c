#include "ptpack/format/module.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/util/text.h"

/* Many hooks need bash. With these options it reads no start-up file. */
void pt_push_launch_shell(struct pt_arena *arena, pt_strings *words, bool has_bash)
{
    pt_push(arena, words, has_bash ? "/bin/bash" : "/bin/sh");
    if (has_bash) {
        pt_push(arena, words, "--posix");
        pt_push(arena, words, "--norc");
    }
}

const char *pt_module_name(struct pt_arena *arena, const char *env_name)
{
    /* A leading dot would hide the module, and a dash would unload it. */
    while (*env_name && !isalnum((unsigned char)*env_name))
        env_name++;
    char *name = pt_strdup(arena, *env_name ? env_name : "env");
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(".-", *at))
            *at = '_';
    /* Lmod would read the file as Lua. */
    if (pt_ends_with(name, ".lua"))
        *strrchr(name, '.') = '_';
    /* Both keep this name for the default version of a module. */
    return pt_equal(name, "default") ? "default-env" : name;
}
