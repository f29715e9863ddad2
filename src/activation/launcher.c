#include "ptpack/activation/launcher.h"

#include <string.h>
#include <unistd.h>

#include "ptpack/activation/activation.h"
#include "ptpack/format/module.h"
#include "ptpack/format/project.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "scripts.h"
#include "variables_script.h"
#include "venv_script.h"

static bool write_script(struct pt_arena *arena, const char *folder, const char *place,
                         const char *text, struct pt_error *err)
{
    const char *path = pt_path_join(arena, folder, place);
    return pt_make_folders(pt_path_parent(arena, path), 0700, err) &&
           pt_write_file(AT_FDCWD, path, text, strlen(text), 0600, err);
}

static bool write_scripts(const struct pt_env *env, const char *folder, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_strings variables = { 0 };
    struct pt_env_text venv, pixi;
    pt_strings given = { 0 };
    const struct pt_root *project = pt_project_root(&env->roots);
    if (project)
        pt_push(arena, &given, pt_format(arena, "PTPACK_PROJECT=%s", project->source));
    return pt_variables_gather(env, &given, &variables, err) &&
           pt_env_read_text(env, PT_PIXI_SCRIPT_PATH, &pixi, err) &&
           (!pixi.file || write_script(arena, folder, PT_PIXI_SCRIPT_PATH, pixi.text, err)) &&
           pt_variables_write(env, &variables, &text, err) &&
           pt_venv_script_read(env, &venv, err) &&
           write_script(arena, folder, PT_VARIABLES_PATH, text.bytes, err) &&
           write_script(arena, folder, PT_FUNCTIONS_PATH, pt_script_functions_sh, err) &&
           (!venv.file || write_script(arena, folder, PT_VENV_SCRIPT_PATH, venv.text, err));
}

bool pt_launcher_prepare(const struct pt_env *env, const char *folder, bool runs_hooks,
                         pt_strings *words, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    if (!write_scripts(env, folder, err))
        return false;
    pt_push_launch_shell(arena, words, access("/bin/bash", X_OK) == 0);
    pt_push(arena, words, "-c");
    pt_push(
        arena, words,
        pt_format(arena, "_ptpack_caller=$0 _ptpack_scripts=$1; shift\n%s", pt_script_launch_sh));
    pt_push(arena, words, pt_program());
    pt_push(arena, words, folder);
    pt_push(arena, words, env->prefix);
    pt_push(arena, words, runs_hooks ? "hooks" : "no-hooks");
    return true;
}
