#include "ptpack/env/manager.h"

#include <string.h>

#include "history.h"
#include "pixi_manifest.h"
#include "ptpack/format/spec.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* PROJECT/.pixi/envs/NAME tells where a project is now, even if it was moved or copied. */
static const char *manifest_around(struct pt_arena *arena, const char *prefix)
{
    const char *envs = pt_path_parent(arena, prefix);
    if (!pt_ends_with(envs, "/.pixi/envs"))
        return NULL;
    const char *project = pt_path_parent(arena, pt_path_parent(arena, envs));
    const char *manifest = pt_path_join(arena, project, "pixi.toml");
    return pt_is_file(manifest) ? manifest : pt_path_join(arena, project, "pyproject.toml");
}

bool pt_read_pixi_manager(struct pt_arena *arena, const char *prefix, struct pt_manager *manager)
{
    const char *marker = pt_read_text_in(arena, prefix, "conda-meta/pixi");
    struct pt_error ignored;
    pt_auto(json) json_t *json =
        marker ? pt_json_parse(marker, strlen(marker), PT_FAILED, &ignored) : NULL;
    const char *project = manifest_around(arena, prefix), *environment = pt_path_name(prefix);
    if (!project || !pt_is_file(project)) {
        project = pt_json_get_text(arena, json, "manifest_path");
        environment = pt_json_get_text(arena, json, "environment_name");
    }
    if (!project || !environment)
        return false;
    *manager =
        (struct pt_manager){ PT_MANAGER_PIXI, .project = project, .environment = environment };
    const char *text = pt_read_text(arena, AT_FDCWD, project);
    pt_pixi_manifest_read(arena, text ? text : "", manager);
    return true;
}

/* An env from a lock file has no requests. What nothing else depends on stands for them. */
static pt_strings leaves_of(const struct pt_env *env)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    struct pt_table needed = { 0 };
    pt_each(package, &env->packages)
        pt_each(spec, &(*package)->depends)
            pt_table_put(scratch, &needed, pt_spec_name(scratch, *spec), *spec);
    pt_strings leaves = { 0 };
    pt_each(package, &env->packages)
        if ((*package)->kind == PT_PACKAGE_CONDA && !pt_table_get(&needed, (*package)->name))
            pt_push(env->arena, &leaves,
                    pt_format(env->arena, "%s=%s", (*package)->name, (*package)->version));
    return leaves;
}

static void read_conda(const struct pt_env *env, const char *prefix, struct pt_manager *manager)
{
    /* An unpacked copy is no longer its project's. */
    if (!env->unpacked_from && pt_read_pixi_manager(env->arena, prefix, manager))
        return;
    const char *history = pt_read_text_in(env->arena, prefix, "conda-meta/history");
    if (history)
        pt_history_read(env->arena, history, manager);
    if (!manager->specs.count)
        manager->specs = leaves_of(env);
}

/* uv names itself in pyvenv.cfg, and as each package's INSTALLER: "uv", or "uv-pixi". */
static bool uses_uv(const struct pt_env *env)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *settings = pt_read_text_in(arena, env->prefix, "pyvenv.cfg");
    if (settings && strstr(pt_format(arena, "\n%s", settings), "\nuv = "))
        return true;
    size_t by_uv = 0, by_pip = 0;
    pt_each(each, &env->files) {
        const struct pt_file *file = *each;
        if (!file->package || file->package->kind != PT_PACKAGE_PIP || !file->source ||
            file->root != env->top.root ||
            !pt_ends_with(file->entry.path, ".dist-info/INSTALLER") ||
            pt_equal(file->package->name, "pip"))
            continue;
        const char *installer = pt_read_text(arena, AT_FDCWD, file->source);
        if (installer && pt_starts_with(installer, "uv"))
            by_uv++;
        else
            by_pip++;
    }
    return by_uv > by_pip;
}

static const char *uv_project(struct pt_arena *arena, const char *prefix)
{
    const char *folder = pt_path_parent(arena, prefix);
    bool is_locked = pt_equal(pt_path_name(prefix), ".venv") &&
                     pt_is_file(pt_path_join(arena, folder, "uv.lock"));
    return is_locked ? pt_path_join(arena, folder, "pyproject.toml") : NULL;
}

/* "3.12", from the name of the interpreter's own file. */
static const char *python_version(const struct pt_env *env)
{
    const char *name = env->python ? pt_path_name(env->python) : "";
    if (!pt_starts_with(name, "python") || !strchr(name, '.'))
        return NULL;
    const char *version = name + strlen("python");
    return pt_memdup(env->arena, version, strspn(version, "0123456789."));
}

struct pt_manager pt_env_manager(const struct pt_env *env)
{
    struct pt_manager manager = { 0 };
    enum pt_root_kind kind = env->kind == PT_ENV_VENV ? PT_ROOT_BASE_PYTHON : PT_ROOT_ENV;
    pt_each(root, &env->roots)
        if ((*root)->kind == kind)
            read_conda(env, (*root)->source, &manager);
    manager.uses_uv = uses_uv(env);
    if (manager.uses_uv && manager.kind != PT_MANAGER_PIXI)
        manager.project = uv_project(env->arena, env->prefix);
    manager.python = python_version(env);
    return manager;
}
