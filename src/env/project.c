#include "project.h"

#include "aliases.h"
#include "ptpack/env/personal.h"
#include "ptpack/format/project.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "walk.h"

static bool check_folder(const struct pt_env *env, const char *source, struct pt_error *err)
{
    if (pt_is_shared_folder(source)) {
        pt_error_set(err, PT_USAGE, "%s holds too much else to be a project", source);
        return pt_hint(err, "To pack the env alone: ptpack %s",
                       pt_shell_quote(env->arena, env->prefix));
    }
    if (pt_path_below(source, env->prefix) || pt_env_root_at(env, source))
        return pt_fail(err, PT_USAGE, "the project %s is a part of the env, and travels with it",
                       source);
    if (pt_env_find(env, PT_PROJECT_PLACE) || pt_table_get(&env->roots_by_place, PT_PROJECT_PLACE))
        return pt_fail(err, PT_FAILED, "the env already has %s/%s, where the project would go",
                       env->prefix, PT_PROJECT_PLACE);
    return true;
}

bool pt_project_begin(struct pt_project *project, const char *folder, struct pt_error *err)
{
    struct pt_env *env = project->env;
    if (!folder)
        return true;
    const char *source = pt_real_path(env->arena, folder);
    if (!source)
        return pt_fail_errno(err, "cannot open the project %s", folder);
    if (!pt_is_folder(source))
        return pt_fail(err, PT_USAGE, "the project %s is not a folder", folder);
    if (!check_folder(env, source, err))
        return false;
    project->root = pt_new(env->arena, struct pt_root);
    *project->root = (struct pt_root){ PT_ROOT_EDITABLE, source, .place = PT_PROJECT_PLACE };
    project->ignores = (struct pt_git_ignores){ .arena = env->arena, .top = source };
    pt_env_put_root(env, project->root);
    pt_add_own_names(env, project->root);
    pt_add_alias(env, project->root, pt_absolute_path(env->arena, folder));
    return true;
}

static bool walk_from(struct pt_project *project, const char *source, const char *place,
                      bool must_be_new, struct pt_error *err)
{
    const struct pt_env_walk walk = {
        .root = project->root,
        .source = source,
        .place = place,
        .filters = project->filters,
        .ignores = &project->ignores,
        .skip_git = true,
        .skip_envs = true,
        .must_be_new = must_be_new,
    };
    return pt_env_walk(project->env, &walk, err);
}

bool pt_project_walk(struct pt_project *project, struct pt_error *err)
{
    if (!project->root)
        return true;
    if (!walk_from(project, project->root->source, PT_PROJECT_PLACE, true, err))
        return false;
    if (pt_env_find(project->env, PT_PROJECT_PLACE))
        return true;
    pt_error_set(err, PT_USAGE, "--exclude leaves nothing of the project %s",
                 project->root->source);
    return pt_hint(err, "To pack the env alone: ptpack %s",
                   pt_shell_quote(project->env->arena, project->env->prefix));
}

const char *pt_project_place(const struct pt_project *project, const char *path)
{
    const char *below = project->root ? pt_path_below(path, project->root->source) : NULL;
    if (!below)
        return NULL;
    const char *place = pt_path_join(project->env->arena, PT_PROJECT_PLACE, below);
    return pt_equal(pt_env_place_of(project->env, path), place) ? place : NULL;
}

bool pt_project_take_ignored(struct pt_project *project, const char *path, struct pt_error *err)
{
    const char *place = pt_project_place(project, path);
    if (!place || !pt_git_ignores(&project->ignores, path) || pt_env_find(project->env, place))
        return true;
    if (!walk_from(project, path, place, false, err))
        return false;
    if (pt_env_find(project->env, place))
        pt_push(project->env->arena, &project->needed, pt_path_below(place, PT_PROJECT_PLACE));
    return true;
}
