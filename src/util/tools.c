#include "ptpack/util/tools.h"

#include <stdlib.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"
#include "ptpack/util/text.h"

const struct pt_needed_tool pt_patchelf = {
    .program = "patchelf",
    .system_package = "patchelf",
    .conda_package = "patchelf",
    .python_package = "patchelf",
};

const struct pt_needed_tool pt_bubblewrap = {
    .program = "bwrap",
    .system_package = "bubblewrap",
    .conda_package = "bubblewrap",
};

const struct pt_needed_tool pt_mksquashfs = {
    .program = "mksquashfs",
    .system_package = "squashfs-tools",
    .conda_package = "squashfs-tools",
};

const struct pt_needed_tool pt_static_busybox = {
    .program = "busybox",
    .system_package = "busybox",
    .static_package = "busybox-static",
};

const char *pt_program_folder(struct pt_arena *arena)
{
    const char *self = pt_real_path(arena, "/proc/self/exe");
    return self ? pt_path_parent(arena, self) : NULL;
}

/*
 * The conda env that the hint makes for a tool, or NULL. A plain `conda install` would change the
 * env to be packed if that is active, and otherwise fill a base that is not in PATH.
 */
static const char *own_env(struct pt_arena *arena, const struct pt_needed_tool *tool)
{
    const char *home = getenv("HOME");
    if (!tool->conda_package || !home || *home != '/')
        return NULL;
    return pt_format(arena, "%s/.local/share/ptpack/%s", home, tool->conda_package);
}

static const char *find_in(struct pt_arena *arena, const char *folder, const char *program)
{
    const char *path = folder ? pt_path_join(arena, folder, program) : NULL;
    return path && pt_is_file(path) && access(path, X_OK) == 0 ? path : NULL;
}

const char *pt_find_needed_tool(struct pt_arena *arena, const struct pt_needed_tool *tool)
{
    const char *path = pt_find_tool(arena, tool->program);
    if (!path)
        path = find_in(arena, pt_program_folder(arena), tool->program);
    const char *env = path ? NULL : own_env(arena, tool);
    return env ? find_in(arena, pt_path_join(arena, env, "bin"), tool->program) : path;
}

/* The distribution's command, or NULL. */
static const char *system_command(struct pt_arena *arena, const struct pt_needed_tool *tool)
{
    static const struct {
        const char *program, *verb;
        bool has_static_packages;
    } managers[] = {
        { "apt", "install", true },    { "dnf", "install", false }, { "yum", "install", false },
        { "zypper", "install", true }, { "pacman", "-S", false },   { "apk", "add", true },
    };
    for (size_t i = 0; i < PT_COUNT(managers); i++) {
        const char *program = managers[i].program;
        if (!pt_find_tool(arena, program))
            continue;
        const char *package = managers[i].has_static_packages ? tool->static_package : NULL;
        return pt_format(arena, "%s%s %s %s", geteuid() == 0 ? "" : "sudo ", program,
                         managers[i].verb, package ?: tool->system_package);
    }
    return NULL;
}

/* conda, mamba or micromamba as the user's shell can start it, or NULL. */
static const char *conda_program(struct pt_arena *arena)
{
    static const char *const variables[] = { "MAMBA_EXE", "CONDA_EXE" };
    for (size_t i = 0; i < PT_COUNT(variables); i++) {
        const char *path = getenv(variables[i]);
        if (!path || access(path, X_OK) != 0)
            continue;
        const char *name = pt_path_name(path);
        return pt_shell_quote(arena, pt_find_tool(arena, name) ? name : path);
    }
    static const char *const names[] = { "conda", "mamba", "micromamba" };
    for (size_t i = 0; i < PT_COUNT(names); i++)
        if (pt_find_tool(arena, names[i]))
            return names[i];
    return NULL;
}

/* The command of a manager that needs no root, or NULL. */
static const char *user_command(struct pt_arena *arena, const struct pt_needed_tool *tool)
{
    if (tool->conda_package && pt_find_tool(arena, "pixi"))
        return pt_format(arena, "pixi global install %s", tool->conda_package);
    const char *env = own_env(arena, tool), *conda = env ? conda_program(arena) : NULL;
    if (conda)
        return pt_format(arena, "%s create -p %s --override-channels -c conda-forge %s", conda,
                         pt_shell_quote(arena, env), tool->conda_package);
    if (tool->python_package && pt_find_tool(arena, "uv"))
        return pt_format(arena, "uv tool install %s", tool->python_package);
    if (tool->python_package && pt_find_tool(arena, "pipx"))
        return pt_format(arena, "pipx install %s", tool->python_package);
    return NULL;
}

bool pt_hint_install(struct pt_error *err, const struct pt_needed_tool *tool)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *as_root = system_command(arena, tool);
    const char *as_user = user_command(arena, tool);
    if (as_root && as_user)
        return pt_hint(err, "Install it here: %s   # or: %s", as_root, as_user);
    if (as_root || as_user)
        return pt_hint(err, "Install it here: %s", as_root ? as_root : as_user);
    return pt_hint(err, "Use this machine's package manager to install %s.", tool->system_package);
}
