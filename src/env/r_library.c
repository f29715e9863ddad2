#include "r_library.h"

#include <string.h>

#include "ptpack/locate/expand.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct r_install {
    struct pt_env *env;
    struct pt_arena *arena;
    const char *home;     /* R_HOME on the laptop */
    const char *version;  /* "4.4.1" */
    const char *platform; /* "x86_64-conda-linux-gnu" */
    pt_strings own;       /* the libraries that travel */
    pt_strings personal;
};

/* A field of a DESCRIPTION, which goes on over indented lines; "" if it is absent. */
static const char *field_of(struct pt_arena *arena, const char *package, const char *name)
{
    const char *text = pt_read_text_in(arena, package, "DESCRIPTION");
    const char *key = pt_format(arena, "\n%s:", name);
    const char *start = text ? strstr(pt_format(arena, "\n%s", text), key) : NULL;
    if (!start)
        return "";
    start += strlen(key);
    const char *end = strchrnul(start, '\n');
    while (*end && (end[1] == ' ' || end[1] == '\t'))
        end = strchrnul(end + 1, '\n');
    return pt_memdup(arena, start, (size_t)(end - start));
}

static pt_strings requirements_of(struct pt_arena *arena, const char *package)
{
    const char *list = pt_format(arena, "%s,%s", field_of(arena, package, "Depends"),
                                 field_of(arena, package, "Imports"));
    pt_strings names = { 0 }, items = pt_split(arena, list, ',');
    pt_each(item, &items) {
        const char *name = pt_trim(arena, pt_memdup(arena, *item, strcspn(*item, "(")));
        if (*name && !pt_equal(name, "R"))
            pt_push(arena, &names, name);
    }
    return names;
}

/* "Built: R 4.4.1; x86_64-conda-linux-gnu; ..." */
static bool read_build(struct r_install *r)
{
    const char *utils = pt_path_join(r->arena, r->home, "library/utils");
    pt_strings parts = pt_split(r->arena, field_of(r->arena, utils, "Built"), ';');
    const char *version = pt_trim(r->arena, parts.items[0]);
    if (parts.count < 2 || !pt_glob_match("R *.*.*", version))
        return false;
    r->version = version + strlen("R ");
    r->platform = pt_trim(r->arena, parts.items[1]);
    return true;
}

/* NULL if R gives the letter after a percent sign no meaning. */
static const char *specifier_value(const struct r_install *r, char letter)
{
    struct pt_arena *arena = r->arena;
    const char *minor =
        pt_memdup(arena, r->version, (size_t)(strrchr(r->version, '.') - r->version));
    switch (letter) {
    case 'V':
        return r->version;
    case 'v':
        return minor;
    case 'p':
        return r->platform;
    case 'a':
        return pt_memdup(arena, r->platform, strcspn(r->platform, "-"));
    case 'o':
        return "linux-gnu";
    case 'U':
        return pt_format(arena, "~/R/%s-library/%s", r->platform, minor);
    case 'S':
        return pt_path_join(arena, r->home, "site-library");
    case '%':
        return "%";
    default:
        return NULL;
    }
}

static const char *expand_specifiers(const struct r_install *r, const char *text)
{
    pt_auto(buffer) struct pt_buffer expanded = { 0 };
    for (const char *at = text; *at; at++) {
        const char *value = *at == '%' ? specifier_value(r, at[1]) : NULL;
        if (value) {
            pt_buffer_printf(&expanded, "%s", value);
            at++;
        } else {
            pt_buffer_append(&expanded, at, 1);
        }
    }
    return pt_memdup(r->arena, expanded.bytes, expanded.size);
}

static void add_libraries(struct r_install *r, const char *list)
{
    struct pt_arena *arena = r->arena;
    pt_strings items = pt_split(arena, expand_specifiers(r, pt_expand_variables(arena, list)), ':');
    pt_each(item, &items) {
        const char *library = pt_real_path(arena, pt_expand_path(arena, *item));
        if (library)
            pt_strings_add(arena, pt_env_place_of(r->env, library) ? &r->own : &r->personal,
                           library);
    }
}

static const char *const library_variables[] = { "R_LIBS", "R_LIBS_USER", "R_LIBS_SITE" };

/* An Renviron holds lines of NAME=VALUE, in which R drops the quotes. */
static void read_environ(struct r_install *r, const char *path)
{
    struct pt_arena *arena = r->arena;
    const char *text = pt_read_text(arena, AT_FDCWD, path);
    pt_strings lines = pt_split(arena, text ? text : "", '\n');
    pt_each(line, &lines) {
        size_t size = strcspn(*line, "=");
        if (!(*line)[size])
            continue;
        const char *name = pt_trim(arena, pt_memdup(arena, *line, size));
        char *value = pt_trim(arena, *line + size + 1), *end = value;
        for (const char *at = value; *at; at++)
            if (*at != '"' && *at != '\'')
                *end++ = *at;
        *end = '\0';
        for (size_t i = 0; i < PT_COUNT(library_variables); i++)
            if (pt_equal(name, library_variables[i]))
                add_libraries(r, value);
    }
}

/* A profile is R code. The strings that follow its .libPaths( are the folders that it adds. */
static void read_profile(struct r_install *r, const char *path)
{
    const char *text = pt_read_text(r->arena, AT_FDCWD, path);
    if (!text)
        return;
    for (const char *at = strstr(text, ".libPaths("); at; at = strstr(at, ".libPaths(")) {
        at += strlen(".libPaths(");
        for (unsigned depth = 1; *at && depth > 0; at++) {
            const char *end = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
            if (end) {
                add_libraries(r, pt_memdup(r->arena, at + 1, (size_t)(end - at - 1)));
                at = end;
            } else if (*at == '(') {
                depth++;
            } else if (*at == ')') {
                depth--;
            }
        }
    }
}

/* Every library that R may see here, whichever setting would win. */
static void find_libraries(struct r_install *r)
{
    static const char *const personal_files[] = { "$R_ENVIRON_USER", ".Renviron", "~/.Renviron",
                                                  "$R_ENVIRON" };
    struct pt_arena *arena = r->arena;
    pt_push(arena, &r->own, pt_path_join(arena, r->home, "library"));
    pt_push(arena, &r->own, pt_path_join(arena, r->home, "site-library"));
    for (size_t i = 0; i < PT_COUNT(personal_files); i++)
        read_environ(r, pt_expand_path(arena, personal_files[i]));
    read_environ(r, pt_path_join(arena, r->home, "etc/Renviron.site"));
    for (size_t i = 0; i < PT_COUNT(library_variables); i++)
        add_libraries(r, pt_variable_value(library_variables[i]) ?: "");
    read_environ(r, pt_path_join(arena, r->home, "etc/Renviron"));
    add_libraries(r, "%U");
    static const char *const profiles[] = { "$R_PROFILE_USER", ".Rprofile", "~/.Rprofile" };
    for (size_t i = 0; i < PT_COUNT(profiles); i++)
        read_profile(r, pt_expand_path(arena, profiles[i]));
    read_profile(r, pt_path_join(arena, r->home, "etc/Rprofile.site"));
}

/* The package's folder in the first of the libraries that has it, or NULL. */
static const char *find_package(struct pt_arena *arena, const pt_strings *libraries,
                                const char *name)
{
    pt_each(library, libraries)
        if (pt_is_file(pt_format(arena, "%s/%s/DESCRIPTION", *library, name)))
            return pt_path_join(arena, *library, name);
    return NULL;
}

static void observe(const struct r_install *r, const char *requirer, const char *package)
{
    struct pt_env *env = r->env;
    const char *message = pt_format(
        env->arena, "the R package %s requires %s, which is only in %s and does not travel",
        pt_path_name(requirer), pt_path_name(package), pt_path_parent(r->arena, package));
    const char *place = pt_env_place_of(env, pt_path_join(r->arena, requirer, "DESCRIPTION"));
    const struct pt_file *description = place ? pt_env_find(env, place) : NULL;
    struct pt_observation *observation = pt_env_observe(env, "user-site-package", NULL, message);
    observation->cause = "r";
    observation->package = description ? description->package : NULL;
    observation->subject = pt_strdup(env->arena, package);
}

static pt_strings travelling_packages(const struct r_install *r)
{
    pt_strings packages = { 0 };
    pt_each(library, &r->own) {
        pt_strings names = pt_list_folder(r->arena, AT_FDCWD, *library);
        pt_each(name, &names) {
            const char *package = pt_path_join(r->arena, *library, *name);
            const char *place = pt_env_place_of(r->env, package);
            if (place && pt_env_find(r->env, place))
                pt_push(r->arena, &packages, package);
        }
    }
    return packages;
}

void pt_observe_r_libraries(struct pt_env *env)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct r_install r = { env, arena, .home = pt_path_join(arena, env->prefix, "lib/R") };
    if (!read_build(&r))
        return;
    find_libraries(&r);
    if (!r.personal.count)
        return;
    struct pt_table seen = { 0 };
    pt_strings packages = travelling_packages(&r);
    for (size_t i = 0; i < packages.count; i++) {
        pt_strings names = requirements_of(arena, packages.items[i]);
        pt_each(name, &names) {
            if (pt_table_get(&seen, *name))
                continue;
            pt_table_put(arena, &seen, *name, *name);
            const char *left = find_package(arena, &r.personal, *name);
            if (!left || find_package(arena, &r.own, *name))
                continue;
            observe(&r, packages.items[i], left);
            pt_push(arena, &packages, left); /* what it requires is missing too */
        }
    }
}
