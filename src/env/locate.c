#include "ptpack/env/locate.h"

#include <stdlib.h>
#include <string.h>

#include "detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"

struct search {
    struct pt_arena *arena;
    const char *home;
    pt_strings bases;   /* installations: each is an env, and has envs/ */
    pt_strings folders; /* that hold envs, in order of precedence */
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *in_home(const struct search *search, const char *path)
{
    return pt_path_join(search->arena, search->home, path);
}

/* The installation that a program in its bin/ or condabin/ belongs to. */
static void add_base_of(struct search *search, const char *program)
{
    const char *real = program ? pt_real_path(search->arena, program) : NULL;
    const char *base =
        real ? pt_path_parent(search->arena, pt_path_parent(search->arena, real)) : NULL;
    if (base && pt_is_conda_env(search->arena, base))
        pt_strings_add(search->arena, &search->bases, base);
}

static void find_bases(struct search *search)
{
    static const char *const variables[] = { "MAMBA_ROOT_PREFIX", "CONDA_ROOT_PREFIX",
                                             "CONDA_ROOT" };
    static const char *const usual[] = { "micromamba", "miniforge3", "mambaforge", "miniconda3",
                                         "anaconda3" };
    struct pt_arena *arena = search->arena;
    add_base_of(search, variable("CONDA_EXE"));
    for (size_t i = 0; i < PT_COUNT(variables); i++)
        if (variable(variables[i]))
            pt_strings_add(arena, &search->bases, variable(variables[i]));
    add_base_of(search, variable("MAMBA_EXE"));
    add_base_of(search, pt_find_tool(arena, "conda"));
    add_base_of(search, pt_find_tool(arena, "mamba"));
    const char *data = variable("XDG_DATA_HOME");
    pt_strings_add(arena, &search->bases,
                   pt_path_join(arena, data ? data : in_home(search, ".local/share"), "mamba"));
    for (size_t i = 0; i < PT_COUNT(usual); i++)
        pt_strings_add(arena, &search->bases, in_home(search, usual[i]));
}

/* An item of a YAML list, in which conda expands ~ and variables. */
static void add_configured(struct search *search, const char *item)
{
    struct pt_arena *arena = search->arena;
    const char *path = pt_trim(arena, item);
    if (*path == '"' || *path == '\'')
        path = pt_split(arena, path + 1, *path).items[0];
    pt_strings names = pt_split(arena, path, '/');
    pt_each(name, &names) {
        if (pt_equal(*name, "~")) {
            *name = search->home;
        } else if (**name == '$') {
            const char *bare = *name + strspn(*name, "${");
            const char *value = variable(pt_memdup(arena, bare, strcspn(bare, "}")));
            if (value)
                *name = value;
        }
    }
    if (*path)
        pt_strings_add(arena, &search->folders, pt_join(arena, &names, "/"));
}

/* `envs_dirs` is a list of plain strings, in block or in flow style. */
static void read_condarc(struct search *search, const char *path)
{
    struct pt_arena *arena = search->arena;
    const char *text = path ? pt_read_text(arena, AT_FDCWD, path) : NULL;
    pt_strings lines = pt_split(arena, text ? text : "", '\n');
    bool in_list = false;
    pt_each(each, &lines) {
        char *line = pt_trim(arena, *each), *comment = strstr(line, " #");
        if (comment)
            *comment = '\0';
        if (*line == '-' && in_list)
            add_configured(search, line + 1);
        else if (*line && *line != '#')
            in_list = pt_starts_with(line, "envs_dirs:") || pt_starts_with(line, "envs_path:");
        const char *flow = in_list && *line == 'e' ? strchr(line, '[') : NULL;
        if (!flow)
            continue;
        pt_strings items = pt_split(arena, pt_memdup(arena, flow + 1, strcspn(flow + 1, "]")), ',');
        pt_each(item, &items)
            add_configured(search, *item);
    }
}

static void find_folders(struct search *search)
{
    static const char *const lists[] = { "CONDA_ENVS_PATH", "CONDA_ENVS_DIRS", "MAMBA_ENVS_DIRS" };
    static const char *const settings[] = { ".mambarc",
                                            ".condarc",
                                            ".conda/.condarc",
                                            ".conda/condarc",
                                            ".config/conda/.condarc",
                                            ".config/conda/condarc" };
    struct pt_arena *arena = search->arena;
    for (size_t i = 0; i < PT_COUNT(lists); i++) {
        pt_strings items = pt_split(arena, variable(lists[i]) ? variable(lists[i]) : "", ':');
        pt_each(item, &items)
            add_configured(search, *item);
    }
    read_condarc(search, variable("MAMBARC"));
    read_condarc(search, variable("CONDARC"));
    for (size_t i = 0; i < PT_COUNT(settings); i++)
        read_condarc(search, in_home(search, settings[i]));
    pt_each(base, &search->bases) {
        read_condarc(search, pt_path_join(arena, *base, ".condarc"));
        pt_strings_add(arena, &search->folders, pt_path_join(arena, *base, "envs"));
    }
    read_condarc(search, "/etc/conda/.condarc");
    pt_strings_add(arena, &search->folders, in_home(search, ".conda/envs"));
}

/* Where an env of that name may be; the last resort is conda's register of the envs it has made. */
static pt_strings candidates(const struct search *search, const char *name)
{
    struct pt_arena *arena = search->arena;
    if (pt_equal(name, "base") || pt_equal(name, "root"))
        return search->bases;
    pt_strings paths = { 0 };
    pt_each(folder, &search->folders)
        pt_push(arena, &paths, pt_path_join(arena, *folder, name));
    const char *known = pt_read_text(arena, AT_FDCWD, in_home(search, ".conda/environments.txt"));
    pt_strings lines = pt_split(arena, known ? known : "", '\n');
    pt_each(line, &lines)
        if (pt_ends_with(pt_trim(arena, *line), pt_format(arena, "/envs/%s", name)))
            pt_push(arena, &paths, pt_trim(arena, *line));
    return paths;
}

static void suggest(const struct search *search, struct pt_error *err)
{
    pt_strings names = { 0 };
    pt_each(folder, &search->folders) {
        pt_strings held = pt_list_folder(search->arena, AT_FDCWD, *folder);
        pt_each(name, &held)
            if (pt_is_conda_env(search->arena, pt_path_join(search->arena, *folder, *name)))
                pt_strings_add(search->arena, &names, *name);
    }
    if (names.count)
        pt_error_set_hint(err, "Give its path with -p, or one of these names: %s",
                          pt_join(search->arena, &names, ", "));
    else
        pt_error_set_hint(err, "Give its path with -p.");
}

const char *pt_locate_named_env(struct pt_arena *arena, const char *name, struct pt_error *err)
{
    if (!pt_path_is_plain(name) || strchr(name, '/')) {
        pt_error_set(err, PT_USAGE, "'%s' is not an env's name; give a path with -p", name);
        return NULL;
    }
    struct search search = { .arena = arena, .home = variable("HOME") ? variable("HOME") : "/" };
    find_bases(&search);
    find_folders(&search);
    pt_strings paths = candidates(&search, name);
    pt_each(path, &paths)
        if (pt_is_conda_env(arena, *path))
            return *path;
    pt_error_set(err, PT_FAILED, "no conda env is named %s", name);
    suggest(&search, err);
    return NULL;
}

/* With both kinds active, the one activated last has put itself first in PATH. */
static const char *first_in_path(struct pt_arena *arena, const char *venv, const char *conda)
{
    pt_strings folders = pt_split(arena, variable("PATH") ? variable("PATH") : "", ':');
    pt_each(folder, &folders) {
        if (pt_equal(*folder, pt_path_join(arena, venv, "bin")))
            break;
        if (pt_equal(*folder, pt_path_join(arena, conda, "bin")))
            return conda;
    }
    return venv;
}

const char *pt_locate_active_env(struct pt_arena *arena, struct pt_error *err)
{
    const char *venv = variable("VIRTUAL_ENV"), *conda = variable("CONDA_PREFIX");
    if (venv && conda)
        return first_in_path(arena, venv, conda);
    if (!venv && !conda) {
        pt_error_set(err, PT_USAGE, "no env is active, and none was named");
        pt_error_set_hint(err, "Give an env's path, or its name with -n.");
    }
    return venv ? venv : conda;
}
