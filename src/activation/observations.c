/* What activation does that will not hold on the cluster, or that the verdict cannot follow. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "assignments.h"
#include "ptpack/activation/activation.h"
#include "ptpack/env/content.h"
#include "ptpack/util/path.h"

static const char library_path[] = "LD_LIBRARY_PATH";

static bool hides_library_path(struct pt_arena *arena, const struct pt_step *step)
{
    /* As in `eval export LD_LIBRARY_PATH=...`, or a function that is given the name. */
    if (!step->is_assignment)
        return strstr(step->value, library_path) != NULL;
    if (!pt_equal(step->name, library_path))
        return false;
    pt_strings fields = pt_split(arena, step->value, ':');
    pt_each(field, &fields) {
        bool has_text = *pt_without_inherited(arena, *field) != '\0';
        if (has_text && (step->is_doubtful || strpbrk(*field, PT_INHERITED PT_UNKNOWN)))
            return true;
    }
    return false;
}

/* Every Linux has these, with its own files in them. */
static bool is_system_path(const char *path)
{
    static const char *const trees[] = { "/bin",  "/dev", "/etc",  "/lib", "/lib64",
                                         "/proc", "/run", "/sbin", "/sys", "/usr" };
    static const char *const folders[] = {
        "/",
        "/tmp",
        "/var/tmp",
        "/usr/local",
        "/usr/local/bin",
        "/usr/local/sbin",
        "/usr/local/lib",
        "/usr/local/lib64",
        "/usr/local/share",
        "/usr/local/include",
    };
    for (size_t i = 0; i < PT_COUNT(folders); i++)
        if (pt_equal(path, folders[i]))
            return true;
    for (size_t i = 0; i < PT_COUNT(trees); i++)
        if (pt_path_below(path, trees[i]))
            return !pt_path_below(path, "/usr/local");
    return false;
}

static bool is_vendored_from(const struct pt_env *env, const char *folder)
{
    pt_each(file, &env->files)
        if ((*file)->root && (*file)->root->kind == PT_ROOT_VENDORED && (*file)->source &&
            pt_path_below((*file)->source, folder))
            return true;
    return false;
}

/* Adds the path that `text` is, or that ends an option such as -I/opt/x, if it stays behind. */
static void add_if_outside(const struct pt_env *env, const char *text, pt_strings *paths)
{
    const char *home = getenv("HOME");
    if (home && pt_starts_with(text, "~/"))
        text = pt_path_join(env->arena, home, text + strlen("~/"));
    if (*text == '-')
        text = strchrnul(text, '/');
    if (*text != '/' || pt_starts_with(text, "//"))
        return;
    const char *path = pt_path_fold(env->arena, text);
    /* One that the laptop lacks is meant for the cluster. */
    if (!is_system_path(path) && access(path, F_OK) == 0 && !pt_env_place_of(env, path))
        pt_strings_add(env->arena, paths, path);
}

static pt_strings outside_paths(const struct pt_env *env, const struct pt_step *step)
{
    pt_strings paths = { 0 }, fields = pt_split(env->arena, step->value, ':');
    if (!step->is_assignment)
        add_if_outside(env, step->name, &paths);
    pt_each(field, &fields) {
        add_if_outside(env, *field, &paths);
        if (pt_env_place_of(env, *field) || access(*field, F_OK) == 0)
            continue;
        pt_strings words = pt_split(env->arena, *field, ' ');
        pt_each(word, &words)
            add_if_outside(env, *word, &paths);
    }
    return paths;
}

/* What a package's own hook names is not the user's to mend. */
static bool is_as_installed(struct pt_file *file)
{
    struct pt_error ignored;
    return file->package &&
           (!file->claims || (pt_file_hash(file, &ignored) && pt_file_vouched(file)));
}

static void observe_outside(struct pt_env *env, const struct pt_step *step, pt_strings *named)
{
    struct pt_arena *arena = env->arena;
    pt_strings paths = outside_paths(env, step);
    pt_each(path, &paths) {
        const char *key = pt_format(arena, "%s %s", step->name, *path);
        if (pt_strings_contain(named, key) || is_as_installed(step->origin) ||
            (pt_equal(step->name, library_path) && is_vendored_from(env, *path)))
            continue;
        pt_push(arena, named, key);
        const char *message =
            step->is_assignment
                ? pt_format(arena, "puts %s in %s, and it does not travel", *path, step->name)
                : pt_format(arena, "uses %s, which does not travel", *path);
        pt_env_observe(env, "activation-outside-path", step->origin, message)->subject = *path;
    }
}

bool pt_observe_activation(struct pt_env *env, const pt_strings *variables, struct pt_error *err)
{
    struct pt_shell shell;
    if (!pt_activation_read(env, variables, &shell, err))
        return false;
    pt_strings unread = { 0 }, named = { 0 }, overruled = { 0 };
    pt_each(step, &shell.steps)
        if (!step->origin)
            pt_strings_add(env->arena, &overruled, step->name);
    pt_each(step, &shell.steps) {
        if (!step->origin || pt_strings_contain(&overruled, step->name))
            continue;
        observe_outside(env, step, &named);
        if (pt_strings_contain(&unread, step->origin->entry.path) ||
            !hides_library_path(env->arena, step))
            continue;
        pt_push(env->arena, &unread, step->origin->entry.path);
        pt_env_observe(
            env, "activation-not-understood", step->origin,
            "sets LD_LIBRARY_PATH in a way that only running it would show, so the verdict may "
            "have the wrong libraries");
    }
    return true;
}
