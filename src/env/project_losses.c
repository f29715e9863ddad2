#include "project_losses.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/env/personal.h"
#include "ptpack/format/project.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    MOST_REPORTED = 20,
    LARGEST_TEXT = 256 * 1024, /* what is larger is data */
};

struct observer {
    struct pt_project *project;
    struct pt_arena *arena;
    struct pt_table told; /* places */
};

static void observe_if_behind(struct observer *observer, const char *path, const char *message)
{
    struct pt_project *project = observer->project;
    struct pt_env *env = project->env;
    const char *place = pt_project_place(project, path);
    if (!place || pt_env_find(env, place) || pt_table_get(&observer->told, place) ||
        !pt_git_ignores(&project->ignores, path) || pt_is_personal_file(NULL, path))
        return;
    const struct pt_file file = { .entry.path = place, .source = path, .root = project->root };
    if (pt_filters_exclude(project->filters, pt_filters_match_from_root(project->filters, &file)))
        return;
    pt_table_put(observer->arena, &observer->told, place, place);
    if (observer->told.count <= MOST_REPORTED)
        pt_env_observe(env, "ignored-file", &file, pt_strdup(env->arena, message))->subject = place;
}

static void observe_link(struct observer *observer, const struct pt_file *link)
{
    const char *target = pt_real_path(observer->arena, link->source);
    if (target)
        observe_if_behind(observer, target,
                          pt_format(observer->arena,
                                    "stays behind as git ignores it, but %s is a link to it",
                                    link->entry.path));
}

/* As much of the path at `text` as exists: it may end in a pattern, or in a file to be written. */
static const char *existing_part(struct pt_arena *arena, const char *top, const char *text)
{
    const char *below = pt_memdup(arena, text, strcspn(text, " \t\r\n\"'`:;,)]"));
    const char *path = pt_path_fold(arena, pt_path_join(arena, top, below));
    while (pt_path_below(path, top) && access(path, F_OK) < 0)
        path = pt_path_parent(arena, path);
    return path;
}

/* Relocation rewrites these, whether or not there will be anything at the new path. */
static void observe_whole_paths(struct observer *observer, const struct pt_file *file,
                                const char *text)
{
    struct pt_arena *arena = observer->arena;
    const struct pt_root *root = observer->project->root;
    pt_each(name, &root->old_prefixes) {
        const char *start = pt_format(arena, "%s/", *name);
        for (const char *at = text; (at = strstr(at, start));) {
            at += strlen(start);
            observe_if_behind(observer, existing_part(arena, root->source, at),
                              pt_format(arena, "stays behind as git ignores it, but %s names it",
                                        file->entry.path));
        }
    }
}

static bool ends_a_name_of(const struct pt_root *root, const char *text, const char *end)
{
    pt_each(name, &root->old_prefixes) {
        size_t size = strlen(*name);
        if ((size_t)(end - text) >= size && memcmp(end - size, *name, size) == 0)
            return true;
    }
    return false;
}

static bool is_in_a_name(const char *text, const char *at)
{
    /* As in ${PYTHON:-.venv/bin/python}. */
    if (at - text >= 2 && pt_starts_with(at - 2, ":-"))
        return false;
    return at > text && (isalnum((unsigned char)at[-1]) || strchr("._-", at[-1]));
}

/* The env's whole path follows relocation, but the env no longer lies in the project. */
static void observe_way_to_env(struct observer *observer, const struct pt_file *file,
                               const char *text, const char *way)
{
    struct pt_env *env = observer->project->env;
    if (pt_env_find(env, pt_path_join(observer->arena, PT_PROJECT_PLACE, way)))
        return;
    const char *bin = pt_format(observer->arena, "%s/bin/", way);
    for (const char *at = text; (at = strstr(at, bin)); at++) {
        if (is_in_a_name(text, at) || ends_a_name_of(env->top.root, text, at + strlen(way)))
            continue;
        pt_env_observe(env, "project-env-path", file,
                       pt_format(env->arena, "names %s, which the project will not have", bin));
        return;
    }
}

static bool is_named(const struct pt_file *file, const char *const *globs)
{
    for (; *globs; globs++)
        if (pt_glob_match(*globs, pt_path_name(file->entry.path)))
            return true;
    return false;
}

/* Notes, logs and notebooks name many paths that nothing opens. */
static void observe_text(struct observer *observer, const struct pt_file *file)
{
    static const char *const scripts[] = { "*.sh",  "*.bash",   "*.sbatch", "*.slurm",
                                           "*.pbs", "Makefile", NULL };
    static const char *const others[] = { "*.py",  "*.R",   "*.yaml", "*.yml",     "*.toml",
                                          "*.cfg", "*.ini", "*.json", "Snakefile", NULL };
    bool is_script = is_named(file, scripts);
    if (file->entry.size > LARGEST_TEXT || !(is_script || is_named(file, others)) ||
        pt_ends_with(file->entry.path, ".trace.json"))
        return;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *text = pt_read_text(arena, AT_FDCWD, file->source); /* packing reports a failure */
    if (!text)
        return;
    observe_whole_paths(observer, file, text);
    const struct pt_project *project = observer->project;
    const char *way = pt_path_below(project->env->prefix, project->root->source);
    if (is_script)
        observe_way_to_env(observer, file, text, way ?: ".venv");
}

void pt_project_observe_losses(struct pt_project *project, const pt_strings *modules)
{
    struct pt_env *env = project->env;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct observer observer = { .project = project, .arena = arena };
    pt_each(module, modules)
        observe_if_behind(&observer, *module, "is a module that git ignores, and stays behind");
    pt_env_sort_files(env);
    pt_each(file, &env->files) {
        if ((*file)->source && (*file)->entry.type == PT_ENTRY_SYMLINK)
            observe_link(&observer, *file);
        if ((*file)->root == project->root && (*file)->entry.type == PT_ENTRY_FILE)
            observe_text(&observer, *file);
    }
    if (observer.told.count > MOST_REPORTED)
        pt_env_observe(env, "ignored-file", NULL,
                       pt_format(env->arena,
                                 "git ignores %zu paths in all that the project may need",
                                 observer.told.count));
}
