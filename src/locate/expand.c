#include "ptpack/locate/expand.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/util/text.h"

const char *pt_variable_value(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The value of the reference at `dollar`, which ends at *end; NULL if it has none. */
static const char *reference_value(struct pt_arena *arena, const char *dollar, const char **end)
{
    bool has_braces = dollar[1] == '{';
    const char *name = dollar + (has_braces ? 2 : 1), *at = name;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    const char *value = pt_variable_value(pt_memdup(arena, name, (size_t)(at - name)));
    *end = at;
    if (!has_braces)
        return value;
    const char *brace = strchr(at, '}');
    if (!brace)
        return NULL;
    *end = brace + 1;
    if (at == brace)
        return value;
    if (*at == ':')
        at++;
    if (*at != '-')
        return NULL;
    return value ? value : pt_memdup(arena, at + 1, (size_t)(brace - at - 1));
}

const char *pt_expand_variables(struct pt_arena *arena, const char *text)
{
    pt_auto(buffer) struct pt_buffer expanded = { 0 };
    for (const char *dollar, *end; (dollar = strchr(text, '$')); text = end) {
        const char *value = reference_value(arena, dollar, &end);
        pt_buffer_append(&expanded, text, (size_t)((value ? dollar : end) - text));
        if (value)
            pt_buffer_printf(&expanded, "%s", value);
    }
    pt_buffer_printf(&expanded, "%s", text);
    return pt_strdup(arena, expanded.bytes);
}

static const char *home_of(const char *user)
{
    if (!*user && pt_variable_value("HOME"))
        return pt_variable_value("HOME");
    // cppcheck-suppress [getpwnamCalled, getpwuidCalled] ; only the main thread expands paths
    const struct passwd *account = *user ? getpwnam(user) : getpwuid(getuid());
    return account ? account->pw_dir : NULL;
}

const char *pt_expand_path(struct pt_arena *arena, const char *text)
{
    const char *path = pt_expand_variables(arena, text);
    if (*path != '~')
        return path;
    size_t size = strcspn(path, "/");
    const char *home = home_of(pt_memdup(arena, path + 1, size - 1));
    return home ? pt_format(arena, "%s%s", home, path + size) : path;
}
