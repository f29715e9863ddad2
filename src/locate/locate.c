#include "ptpack/locate/locate.h"

#include <string.h>
#include <unistd.h>

#include "condarc.h"
#include "ptpack/locate/detect.h"
#include "ptpack/locate/expand.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"

struct search {
    struct pt_arena *arena;
    /* Both in order of precedence: */
    pt_strings bases;   /* installations: each is an env, and has envs/ */
    pt_strings folders; /* that hold envs */
};

static void add_base(struct search *search, const char *path)
{
    const char *base = path ? pt_expand_path(search->arena, path) : NULL;
    if (base && pt_is_folder(base))
        pt_strings_add(search->arena, &search->bases, base);
}

/* The installation that a program in its bin/ or condabin/ belongs to. */
static void add_base_of(struct search *search, const char *program)
{
    struct pt_arena *arena = search->arena;
    const char *real = program ? pt_real_path(arena, program) : NULL;
    const char *base = real ? pt_path_parent(arena, pt_path_parent(arena, real)) : NULL;
    if (base && (pt_is_conda_env(arena, base) || (pt_is_folder(pt_path_join(arena, base, "envs")) &&
                                                  pt_is_folder(pt_path_join(arena, base, "pkgs")))))
        pt_strings_add(arena, &search->bases, base);
}

/* The installations that the shell and the user's settings point to. */
static void find_bases_in_use(struct search *search, const struct pt_condarc *settings)
{
    static const char *const tools[] = { "conda", "mamba", "micromamba" };
    add_base(search, pt_variable_value("CONDA_ROOT_PREFIX"));
    add_base(search, pt_variable_value("CONDA_ROOT_DIR"));
    if (!pt_variable_value("MAMBA_ROOT_PREFIX"))
        pt_each(prefix, &settings->root_prefixes)
            add_base(search, *prefix);
    add_base_of(search, pt_variable_value("CONDA_EXE"));
    add_base(search, pt_variable_value("MAMBA_ROOT_PREFIX"));
    pt_each(prefix, &settings->root_prefixes)
        add_base(search, *prefix);
    add_base(search, pt_variable_value("CONDA_ROOT"));
    add_base(search, pt_variable_value("_CONDA_ROOT"));
    add_base(search, pt_variable_value("MAMBA_DEFAULT_ROOT_PREFIX"));
    add_base_of(search, pt_variable_value("CONDA_PYTHON_EXE"));
    add_base_of(search, pt_variable_value("MAMBA_EXE"));
    for (size_t i = 0; i < PT_COUNT(tools); i++)
        add_base_of(search, pt_find_tool(search->arena, tools[i]));
}

/* micromamba's defaults, the installation around the active env, and those of the installers. */
static void guess_bases(struct search *search)
{
    static const char *const usual[] = {
        "~/miniforge3", "~/mambaforge", "~/miniconda3",    "~/anaconda3",     "~/miniconda",
        "~/anaconda",   "/opt/conda",   "/opt/miniforge3", "/opt/miniconda3", "/opt/anaconda3",
    };
    struct pt_arena *arena = search->arena;
    add_base(search, "~/micromamba");
    add_base(search, "$XDG_DATA_HOME/mamba");
    add_base(search, "~/.local/share/mamba");
    const char *active = pt_variable_value("CONDA_PREFIX");
    if (active) {
        const char *envs = pt_path_parent(arena, pt_path_fold(arena, active));
        if (pt_equal(pt_path_name(envs), "envs") && !pt_ends_with(envs, "/.conda/envs") &&
            !pt_ends_with(envs, "/.pixi/envs"))
            add_base(search, pt_path_parent(arena, envs));
        else if (pt_equal(pt_variable_value("CONDA_DEFAULT_ENV"), "base"))
            add_base(search, active);
    }
    for (size_t i = 0; i < PT_COUNT(usual); i++)
        add_base(search, usual[i]);
}

static void add_folder(struct search *search, const char *folder)
{
    if (*folder)
        pt_strings_add(search->arena, &search->folders, folder);
}

static void add_listed_folders(struct search *search)
{
    static const char *const lists[] = { "CONDA_ENVS_DIRS", "CONDA_ENVS_PATH", "MAMBA_ENVS_DIRS" };
    for (size_t i = 0; i < PT_COUNT(lists); i++) {
        pt_strings items = pt_split(search->arena, pt_variable_value(lists[i]) ?: "", ':');
        pt_each(item, &items)
            add_folder(search, pt_expand_path(search->arena, pt_trim(search->arena, *item)));
    }
}

/* Adds what the settings name and has not been added yet. */
static void add_configured(struct search *search, const struct pt_condarc *settings)
{
    pt_each(folder, &settings->envs_dirs)
        add_folder(search, *folder);
    pt_each(prefix, &settings->root_prefixes)
        add_base(search, *prefix);
}

static void find_folders(struct search *search)
{
    struct pt_arena *arena = search->arena;
    struct pt_condarc settings = { 0 };
    add_listed_folders(search);
    pt_condarc_read_user(arena, &settings);
    find_bases_in_use(search, &settings);
    pt_each(base, &search->bases)
        pt_condarc_read_base(arena, *base, &settings);
    pt_condarc_read_system(arena, &settings);
    add_configured(search, &settings);

    /* conda prefers ~/.conda/envs to the envs/ of an installation that is not the user's. */
    pt_each(base, &search->bases)
        if (access(*base, W_OK) == 0)
            add_folder(search, pt_path_join(arena, *base, "envs"));
    add_folder(search, pt_expand_path(arena, "~/.conda/envs"));

    guess_bases(search);
    for (size_t i = 0; i < search->bases.count; i++) {
        const char *base = search->bases.items[i];
        pt_condarc_read_base(arena, base, &settings);
        add_configured(search, &settings);
        add_folder(search, pt_path_join(arena, base, "envs"));
    }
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
    const char *known =
        pt_read_text(arena, AT_FDCWD, pt_expand_path(arena, "~/.conda/environments.txt"));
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

/* conda and mamba read different settings, and so may each mean another env by one name. */
static void warn_of_namesakes(struct pt_arena *arena, const char *name, const char *chosen,
                              const pt_strings *paths)
{
    pt_strings others = { 0 };
    const char *real = pt_real_path(arena, chosen);
    pt_each(path, paths) {
        const char *other = pt_real_path(arena, *path);
        if (other && !pt_equal(other, real) && pt_is_conda_env(arena, other))
            pt_strings_add(arena, &others, other);
    }
    if (others.count)
        pt_warn("taking %s for the env named %s; for %s, give its path with -p", chosen, name,
                pt_join(arena, &others, " or "));
}

const char *pt_locate_named_env(struct pt_arena *arena, const char *name, struct pt_error *err)
{
    if (!pt_path_is_plain(name) || strchr(name, '/')) {
        pt_error_set(err, PT_USAGE, "'%s' is not an env's name; give a path with -p", name);
        return NULL;
    }
    struct search search = { .arena = arena };
    find_folders(&search);
    pt_strings paths = candidates(&search, name);
    pt_each(path, &paths)
        if (pt_is_conda_env(arena, *path)) {
            warn_of_namesakes(arena, name, *path, &paths);
            return *path;
        }
    pt_error_set(err, PT_FAILED, "no conda env is named %s", name);
    suggest(&search, err);
    return NULL;
}

/* With both kinds active, the one activated last has put itself first in PATH. */
static const char *first_in_path(struct pt_arena *arena, const char *venv, const char *conda)
{
    pt_strings folders = pt_split(arena, pt_variable_value("PATH") ?: "", ':');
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
    const char *venv = pt_variable_value("VIRTUAL_ENV"), *conda = pt_variable_value("CONDA_PREFIX");
    if (venv && conda)
        return first_in_path(arena, venv, conda);
    if (!venv && !conda) {
        pt_error_set(err, PT_USAGE, "no env is active, and none was named");
        pt_error_set_hint(err, "Give an env's path, or its name with -n.");
    }
    return venv ? venv : conda;
}
