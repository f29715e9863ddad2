/* Finding a project's env. */
#include "ptpack/locate/detect.h"
#include "ptpack/locate/locate.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

static pt_strings envs_of(struct pt_arena *arena, const char *folder)
{
    static const char *const places[] = { ".venv", ".pixi/envs/default" };
    pt_strings envs = { 0 };
    for (size_t i = 0; i < PT_COUNT(places); i++) {
        const char *path = pt_path_fold(arena, pt_path_join(arena, folder, places[i]));
        if (pt_is_venv(arena, path) || pt_is_conda_env(arena, path))
            pt_push(arena, &envs, path);
    }
    return envs;
}

bool pt_has_project_env(struct pt_arena *arena, const char *folder)
{
    return envs_of(arena, folder).count > 0;
}

const char *pt_locate_project_env(struct pt_arena *arena, const char *folder, struct pt_error *err)
{
    if (!pt_is_folder(folder)) {
        pt_error_set(err, PT_FAILED, "the project %s is not a folder", folder);
        return NULL;
    }
    const pt_strings envs = envs_of(arena, folder);
    if (envs.count == 1)
        return envs.items[0];
    struct pt_error ignored;
    const char *active = pt_locate_active_env(arena, &ignored);
    pt_each(env, &envs)
        if (active && pt_equal(pt_real_path(arena, active), pt_real_path(arena, *env)))
            return *env;
    if (active && !envs.count) {
        pt_note("the project has no env of its own; taking the active one, %s", active);
        return active;
    }
    pt_error_set(err, PT_USAGE, "the project %s has %s .pixi/envs/default",
                 pt_absolute_path(arena, folder),
                 envs.count ? "both .venv and" : "no .venv and no");
    pt_error_set_hint(err, "Name the env too: ptpack ENV --project %s",
                      pt_shell_quote(arena, folder));
    return NULL;
}

const char *pt_default_name(struct pt_arena *arena, const char *path, const char *project)
{
    return pt_path_name(pt_absolute_path(arena, project ?: path));
}
