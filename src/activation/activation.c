#include "ptpack/activation/activation.h"

#include <string.h>

#include "home_paths.h"
#include "ptpack/env/content.h"
#include "ptpack/format/layout.h"
#include "ptpack/format/module.h"
#include "ptpack/util/path.h"
#include "scripts.h"
#include "variables_script.h"
#include "venv_script.h"

/* At most once in a script; for shells in double quotes, so that --dest-prefix's `$` expands. */
static const char prefix_mark[] = "@PREFIX@";

struct script {
    const char *path;
    const char *text;
    uint32_t mode;
};

static const struct script scripts[] = {
    { "bin/activate", pt_script_activate_sh, 0644 },
    { "bin/activate.csh", pt_script_activate_csh, 0644 },
    { "bin/activate.fish", pt_script_activate_fish, 0644 },
    { "bin/conda-unpack", pt_script_conda_unpack_sh, 0755 },
    { "bin/deactivate", pt_script_deactivate_sh, 0644 },
    { PT_FUNCTIONS_PATH, pt_script_functions_sh, 0644 },
    { PT_LAUNCH_PATH, pt_script_launch_sh, 0644 },
    { PT_SHELL_FOLDER "/changes.sh", pt_script_changes_sh, 0644 },
    { PT_SHELL_FOLDER "/module.sh", pt_script_module_sh, 0644 },
    { PT_SHELL_FOLDER "/switch.csh", pt_script_switch_csh, 0644 },
};

/* We add the prefix's record ourselves: once escaped, a search for the prefix would miss it. */
static void put_script(struct pt_env *env, const struct script *script)
{
    struct pt_arena *arena = env->arena;
    const char *text = script->text, *mark = strstr(text, prefix_mark);
    pt_records records = { 0 };
    if (mark) {
        struct pt_record record = {
            .kind = PT_RECORD_TEXT,
            .offset = (uint64_t)(mark - text),
            .packed = pt_double_quoted(arena, pt_printable(arena, env->prefix)),
        };
        pt_push(arena, &record.parts, "");
        pt_push(arena, &record.parts, "");
        pt_push(arena, &records, record);
        text = pt_format(arena, "%.*s%s%s", (int)record.offset, text, record.packed,
                         mark + strlen(prefix_mark));
    }
    struct pt_file *file = pt_env_put_content(env, script->path, text, strlen(text), script->mode);
    file->entry.records = records;
    file->planned = true;
}

static bool keep_venv_script(struct pt_env *env, struct pt_error *err)
{
    struct pt_env_text script;
    if (!pt_venv_script_read(env, &script, err))
        return false;
    const char *text = pt_respell_home_paths(env, script.text);
    if (script.file)
        pt_env_put_content(env, PT_VENV_SCRIPT_PATH, text, strlen(text), 0644);
    return pt_warn_of_lost_lines(env, err);
}

static bool respell_hooks(struct pt_env *env, struct pt_error *err)
{
    pt_strings paths = pt_env_list(env, "etc/conda/activate.d");
    pt_each(path, &paths) {
        struct pt_env_text hook;
        if (!pt_env_read_text(env, *path, &hook, err))
            return false;
        const char *text = pt_respell_home_paths(env, hook.text);
        if (text != hook.text && hook.file->entry.type == PT_ENTRY_FILE &&
            pt_ends_with(*path, ".sh"))
            pt_file_set_text(hook.file, text);
    }
    return true;
}

bool pt_add_activation(struct pt_env *env, const pt_strings *variables, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_strings all = { 0 };
    if (!pt_variables_gather(env, variables, &all, err) ||
        !pt_variables_write(env, &all, &text, err))
        return false;
    pt_env_put_content(env, PT_VARIABLES_PATH, pt_memdup(env->arena, text.bytes, text.size),
                       text.size, 0644);

    if (!keep_venv_script(env, err) || !respell_hooks(env, err))
        return false;
    for (size_t i = 0; i < PT_COUNT(scripts); i++)
        put_script(env, &scripts[i]);
    const char *module =
        pt_path_join(env->arena, PT_MODULES_FOLDER, pt_module_name(env->arena, env->name));
    put_script(env, &(struct script){ module, pt_script_modulefile_tcl, 0644 });
    put_script(env, &(struct script){ pt_format(env->arena, "%s.lua", module),
                                      pt_script_modulefile_lua, 0644 });
    return true;
}

bool pt_is_own_path(const char *path)
{
    if (pt_path_below(path, PT_META_FOLDER))
        return !pt_path_below(path, PT_ROOTS_FOLDER);
    for (size_t i = 0; i < PT_COUNT(scripts); i++)
        if (pt_equal(path, scripts[i].path))
            return true;
    return false;
}
