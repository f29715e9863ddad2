#include "pixi_activation.h"

#include <string.h>

#include "pixi_hook.h"
#include "ptpack/env/manager.h"
#include "ptpack/format/module.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "walk.h"

#define ENVS_FOLDER ".pixi/envs/"

struct writer {
    struct pt_env *env;
    struct pt_project *project; /* NULL for a run on this machine */
    const char *manifest;
    const char *environment;
    pt_pixi_steps steps;
};

static const char *folder_of_manifest(const struct writer *writer)
{
    return pt_path_parent(writer->env->arena, writer->manifest);
}

/* A word for the path, which follows the env if the path travels. */
static const char *word_for(const struct writer *writer, const char *path)
{
    struct pt_arena *arena = writer->env->arena;
    const char *place = writer->project ? pt_env_place_of(writer->env, path) : NULL;
    return place ? pt_format(arena, "\"$PTPACK_ACTIVE\"/%s", pt_shell_quote(arena, place))
                 : pt_shell_quote(arena, path);
}

/* Leaves no steps if the env is not pixi's, or if pixi has nothing to add. */
static bool ask(struct writer *writer, struct pt_error *err)
{
    struct pt_env *env = writer->env;
    struct pt_manager manager;
    if (env->kind != PT_ENV_CONDA || env->unpacked_from ||
        !pt_read_pixi_manager(env->arena, env->prefix, &manager))
        return true;
    writer->manifest = manager.project;
    writer->environment = manager.environment;
    const char *text = pt_read_text(env->arena, AT_FDCWD, manager.project);
    if (!text)
        return pt_fail(err, PT_FAILED, "it cannot be read");
    bool may_activate = strstr(text, "activation") != NULL;
    if (!may_activate && !pt_env_place_of(env, manager.project))
        return true;
    if (pt_pixi_hook_ask(env->arena, manager.project, manager.environment, &writer->steps, err))
        return true;
    writer->steps.count = 0;
    return !may_activate;
}

static bool take_script(const struct writer *writer, struct pt_pixi_step *step,
                        struct pt_error *err)
{
    struct pt_env *env = writer->env;
    const char *path = pt_real_path(env->arena, step->word);
    if (!path)
        return pt_fail_errno(err, "cannot read pixi's activation script %s", step->word);
    step->word = path;
    if (pt_env_place_of(env, path))
        return pt_project_take_ignored(writer->project, path, err);
    struct pt_root *root = pt_env_add_root(env, PT_ROOT_ADDED, pt_path_name(path), path);
    const struct pt_env_walk walk = { root, path, root->place,
                                      .filters = writer->project->filters };
    return pt_env_walk(env, &walk, err);
}

static bool is_mentioned(const struct writer *writer, const char *name)
{
    pt_each(step, &writer->steps) {
        const char *text =
            step->name ? step->word : pt_read_text(writer->env->arena, AT_FDCWD, step->word);
        if (text && strstr(text, name))
            return true;
    }
    return false;
}

static bool has_key(struct pt_arena *arena, const char *path, const char *table, const char *key)
{
    const char *text = pt_read_text(arena, AT_FDCWD, path);
    struct pt_error ignored; /* activation warns of it */
    pt_auto(json) json_t *json =
        text ? pt_json_parse(text, strlen(text), PT_FAILED, &ignored) : NULL;
    return json_object_get(table ? json_object_get(json, table) : json, key) != NULL;
}

static bool is_stored_in_env(const struct pt_env *env, const char *name)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *folder = pt_path_join(arena, env->prefix, "etc/conda/env_vars.d");
    pt_strings files = pt_list_folder(arena, AT_FDCWD, folder);
    pt_each(file, &files)
        if (has_key(arena, pt_path_join(arena, folder, *file), NULL, name))
            return true;
    return has_key(arena, pt_path_join(arena, env->prefix, "conda-meta/state"), "env_vars", name);
}

/* The env no longer lies in the project, so a value that goes there from it is sent straight. */
static const char *respell_env(const struct writer *writer, const char *word)
{
    static const char *const roots[] = { "$PIXI_PROJECT_ROOT", "${PIXI_PROJECT_ROOT}" };
    const char *const names[] = { writer->environment, "$PIXI_ENVIRONMENT_NAME",
                                  "${PIXI_ENVIRONMENT_NAME}" };
    struct pt_arena *arena = writer->env->arena;
    for (size_t i = 0; i < PT_COUNT(roots); i++) {
        for (size_t j = 0; j < PT_COUNT(names); j++) {
            const char *old = pt_format(arena, "%s/" ENVS_FOLDER "%s", roots[i], names[j]), *at;
            while ((at = strstr(word, old)) && strchr("/:\" ", at[strlen(old)]))
                word = pt_format(arena, "%.*s${CONDA_PREFIX}%s", (int)(at - word), word,
                                 at + strlen(old));
        }
    }
    return word;
}

/* The env's whole path would follow relocation; a way to it from the project does not. */
static void observe_way_to_env(const struct writer *writer, const char *what, const char *text)
{
    struct pt_env *env = writer->env;
    if (!writer->project || !text || !strstr(text, ENVS_FOLDER) || strstr(text, env->prefix))
        return;
    const char *message =
        pt_format(env->arena, "%s names " ENVS_FOLDER ", which the cluster will not have", what);
    pt_env_observe(env, "pixi-activation", NULL, message)->cause = "envs";
}

static void write_variable(const struct writer *writer, const struct pt_pixi_step *step,
                           struct pt_buffer *text)
{
    const char *path = NULL;
    if (pt_equal(step->name, "PIXI_PROJECT_ROOT"))
        path = folder_of_manifest(writer);
    else if (pt_equal(step->name, "PIXI_PROJECT_MANIFEST"))
        path = writer->manifest;
    if (!path) {
        observe_way_to_env(writer, step->name, step->word);
        /* Relocation may put a space into a bare word. */
        bool needs_quotes = strchr(step->word, '/') && !strpbrk(step->word, "'\"\\~");
        pt_buffer_printf(text, needs_quotes ? "export %s=\"%s\"\n" : "export %s=%s\n", step->name,
                         step->word);
    } else if (!writer->project || pt_env_place_of(writer->env, path) ||
               is_mentioned(writer, step->name)) {
        pt_buffer_printf(text, "export %s=%s\n", step->name, word_for(writer, path));
    }
}

static void write_script(const struct writer *writer, const char *path, struct pt_buffer *text)
{
    struct pt_env *env = writer->env;
    const char *place = pt_env_place_of(env, path);
    if (writer->project && !(place && pt_env_find(env, place))) {
        pt_warn("pixi's activation script %s is excluded, and will not run", path);
        return;
    }
    observe_way_to_env(writer, path, pt_read_text(env->arena, AT_FDCWD, path));
    /* With `command`, dash and ash outlive a script for bash; zsh would look for a program. */
    const char *word = word_for(writer, path);
    pt_buffer_printf(text,
                     "if [ \"$_ptpack_scripts_run\" = sh ]; then command . %s; fi\n"
                     "if [ \"$_ptpack_scripts_run\" = zsh ]; then . %s; fi\n"
                     "set +eu\n",
                     word, word);
}

static void put_script(const struct writer *writer)
{
    if (!writer->steps.count)
        return;
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_buffer_printf(&text, "# What pixi does on activation. bin/activate sources this.\n");
    /* Pixi starts with the env's stored variables. We have set those, and hooks have had a say. */
    bool is_at_start = true;
    pt_each(step, &writer->steps) {
        is_at_start = is_at_start && step->name && is_stored_in_env(writer->env, step->name);
        if (!step->name)
            write_script(writer, step->word, &text);
        else if (!is_at_start)
            write_variable(writer, step, &text);
    }
    pt_env_put_content(writer->env, PT_PIXI_SCRIPT_PATH, text.bytes, text.size, 0644);
}

static const char *describe_loss(const struct writer *writer, const struct pt_error *problem)
{
    return pt_format(writer->env->arena, "activation will lack any [activation] of %s: %s",
                     writer->manifest, problem->message);
}

bool pt_take_pixi_activation(struct pt_project *project, struct pt_error *err)
{
    struct writer writer = { .env = project->env, .project = project };
    struct pt_error problem;
    if (!ask(&writer, &problem))
        pt_env_observe(writer.env, "pixi-activation", NULL, describe_loss(&writer, &problem));
    pt_each(step, &writer.steps) {
        if (step->name)
            step->word = respell_env(&writer, step->word);
        else if (!take_script(&writer, step, err))
            return false;
    }
    put_script(&writer);
    return true;
}

void pt_put_pixi_activation(struct pt_env *env)
{
    struct writer writer = { .env = env };
    struct pt_error problem;
    if (!ask(&writer, &problem))
        pt_warn("%s", describe_loss(&writer, &problem));
    put_script(&writer);
}
