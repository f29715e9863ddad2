/* What activation does that will not hold on the cluster, or that the verdict cannot follow. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "assignments.h"
#include "ptpack/activation/activation.h"
#include "ptpack/env/content.h"
#include "ptpack/format/project.h"
#include "ptpack/system/folders.h"
#include "ptpack/util/path.h"

static const char library_path[] = "LD_LIBRARY_PATH";

/* Every Linux has these, with its own files in them. */
static bool is_on_every_system(struct pt_arena *arena, const char *path)
{
    static const char *const trees[] = { "/dev", "/etc", "/proc", "/run", "/sys" };
    for (size_t i = 0; i < PT_COUNT(trees); i++)
        if (pt_path_below(path, trees[i]))
            return true;
    /* Build variables often name these, and every system has them. */
    pt_strings local = pt_split(arena, "/usr/local/include /usr/local/lib64 /usr/local/sbin", ' ');
    return pt_is_distribution_path(path) || pt_is_standard_folder(arena, path) ||
           pt_strings_contain(&local, path);
}

static bool is_vendored_from(const struct pt_env *env, const char *folder)
{
    pt_each(file, &env->files)
        if ((*file)->root && (*file)->root->kind == PT_ROOT_VENDORED && (*file)->source &&
            pt_path_below((*file)->source, folder))
            return true;
    return false;
}

/* Adds the path that `text` is, or that ends an option such as -I/opt/x, if the laptop has it. */
static void add_path(struct pt_arena *arena, const char *text, pt_strings *paths)
{
    const char *home = getenv("HOME");
    /* As in $PYTHONPATH${PYTHONPATH:+:}/x, but not in $SDK/x, which is no path of the laptop. */
    if (home && *text == *PT_INHERITED && pt_path_below(text + 1, home))
        text++;
    if (home && pt_starts_with(text, "~/"))
        text = pt_path_join(arena, home, text + strlen("~/"));
    if (*text == '-')
        text = strchrnul(text, '/');
    if (*text != '/' || pt_starts_with(text, "//"))
        return;
    const char *path = pt_path_fold(arena, text);
    if (strchr(path, '*'))
        path = pt_path_parent(arena, pt_memdup(arena, path, strcspn(path, "*") + 1));
    /* One that the laptop lacks is meant for the cluster. */
    if (!is_on_every_system(arena, path) && access(path, F_OK) == 0)
        pt_strings_add(arena, paths, path);
}

/* The reader has the project at its place in the env, but ".." was meant from where it lies now. */
static const char *from_projects_source(const struct pt_env *env, const char *path)
{
    struct pt_arena *arena = env->arena;
    const struct pt_root *project = pt_project_root(&env->roots);
    const char *below = pt_path_below(path, pt_path_join(arena, env->prefix, PT_PROJECT_PLACE));
    if (!project || !below || env->unpacked_from ||
        !pt_path_below(pt_path_fold(arena, below), ".."))
        return path;
    return pt_path_fold(arena, pt_path_join(arena, project->source, below));
}

static pt_strings paths_in(const struct pt_env *env, const struct pt_step *step)
{
    pt_strings paths = { 0 }, fields = pt_split(env->arena, step->value, ':');
    if (!step->is_assignment)
        add_path(env->arena, step->name, &paths);
    pt_each(field, &fields) {
        add_path(env->arena, from_projects_source(env, *field), &paths);
        if (pt_env_place_of(env, *field) || access(*field, F_OK) == 0)
            continue;
        pt_strings words = pt_split(env->arena, *field, ' ');
        pt_each(word, &words)
            add_path(env->arena, *word, &paths);
    }
    return paths;
}

/* Whether some word spells the folder out, or from the home folder: relocation rewrites those. */
static bool is_spelt_out(const struct pt_shell *shell, const char *folder)
{
    const char *home = getenv("HOME"), *below = home ? pt_path_below(folder, home) : NULL;
    static const char *const homes[] = { "~", "$HOME", "${HOME}", "$HOME\"", "${HOME}\"" };
    pt_each(step, &shell->steps) {
        const char *text = step->written ?: step->value;
        if (strstr(text, folder))
            return true;
        for (size_t i = 0; below && i < PT_COUNT(homes); i++)
            if (strstr(text, pt_format(shell->arena, "%s/%s", homes[i], below)))
                return true;
    }
    return false;
}

/* The root other than the env that holds the path, or NULL. */
static const struct pt_root *other_root_of(const struct pt_env *env, const char *path)
{
    pt_each(root, &env->roots)
        if (!pt_path_below(path, env->prefix) && (*root)->source &&
            pt_path_below(path, (*root)->source))
            return *root;
    return NULL;
}

/* What a package's own hook names is not the user's to mend. */
static bool is_as_installed(struct pt_file *file)
{
    struct pt_error ignored;
    return file->package &&
           (!file->claims || (pt_file_hash(file, &ignored) && pt_file_vouched(file)));
}

static void observe_outside(struct pt_env *env, const struct pt_shell *shell,
                            const struct pt_step *step, pt_strings *named)
{
    struct pt_arena *arena = env->arena;
    pt_strings paths = paths_in(env, step);
    pt_each(path, &paths) {
        bool travels = pt_env_place_of(env, *path) != NULL;
        const struct pt_root *root = travels ? other_root_of(env, *path) : NULL;
        const char *key = pt_format(arena, "%s %s", step->name, *path);
        if ((travels && (!root || !step->is_assignment)) || pt_strings_contain(named, key))
            continue;
        if (is_as_installed(step->origin) ||
            (pt_equal(step->name, library_path) && is_vendored_from(env, *path)))
            continue;
        pt_push(arena, named, key);
        if (travels && is_spelt_out(shell, root->source))
            continue;
        const char *message = pt_format(arena, "uses %s, which does not travel", *path);
        if (step->is_assignment)
            message = pt_format(arena, "puts %s in %s%s", *path, step->name,
                                travels ? " by a way that relocation does not follow"
                                        : ", and it does not travel");
        struct pt_observation *observation =
            pt_env_observe(env, "activation-outside-path", step->origin, message);
        observation->subject = *path;
        observation->cause = travels ? "indirect" : NULL;
    }
}

/* A path of the project follows relocation, even if git has kept what it names at home. */
static void observe_left_out(struct pt_env *env, const struct pt_step *step, pt_strings *named)
{
    struct pt_arena *arena = env->arena;
    const struct pt_root *project = pt_project_root(&env->roots);
    pt_strings fields = project ? pt_split(arena, step->value, ':') : (pt_strings){ 0 };
    pt_each(field, &fields) {
        const char *place = pt_env_place_of(env, *field);
        const char *below = place ? pt_path_below(place, PT_PROJECT_PLACE) : NULL;
        if (!below || pt_strings_contain(named, place) || pt_env_find(env, place) ||
            pt_env_resolve(env, arena, place, NULL))
            continue;
        const char *source = pt_path_join(arena, project->source, below);
        if (access(source, F_OK) < 0 || pt_path_below(source, env->prefix))
            continue;
        pt_push(arena, named, place);
        const char *message = pt_format(arena, "uses %s, which is left out", source);
        pt_env_observe(env, "ignored-file", step->origin, message)->subject = place;
    }
}

static bool hides_library_path(struct pt_arena *arena, const struct pt_step *step)
{
    /* As in `eval export LD_LIBRARY_PATH=...`, or a function that is given the name. */
    if (!step->is_assignment)
        return strstr(step->value, library_path) && !pt_equal(step->name, "$(") &&
               !pt_equal(step->name, "for");
    if (!pt_equal(step->name, library_path))
        return false;
    pt_strings fields = pt_split(arena, step->value, ':');
    pt_each(field, &fields) {
        if (!**field || pt_equal(*field, PT_CALLERS_FOLDERS))
            continue;
        /* Packages' hooks pass on variables of their own, which are seldom set. */
        if (!*pt_without_inherited(arena, *field) && is_as_installed(step->origin))
            continue;
        if (step->is_doubtful || strpbrk(*field, PT_INHERITED PT_UNKNOWN PT_CALLERS_FOLDERS))
            return true;
    }
    return false;
}

struct observer {
    struct pt_env *env;
    pt_strings overruled; /* the variables of --env */
    pt_strings named;     /* outside paths, each with what names it */
    pt_strings unread;    /* the files that are not understood */
};

static void observe_unread(struct observer *observer, struct pt_file *origin, const char *what)
{
    struct pt_env *env = observer->env;
    if (pt_strings_contain(&observer->overruled, library_path) ||
        pt_strings_contain(&observer->unread, origin->entry.path))
        return;
    pt_push(env->arena, &observer->unread, origin->entry.path);
    pt_env_observe(env, "activation-not-understood", origin,
                   pt_format(env->arena, "%s, so the verdict may have the wrong libraries", what));
}

static void observe_reading(struct observer *observer, const struct pt_shell *shell)
{
    struct pt_arena *arena = shell->arena;
    pt_each(step, &shell->steps) {
        if (!step->origin || pt_strings_contain(&observer->overruled, step->name))
            continue;
        observe_outside(observer->env, shell, step, &observer->named);
        observe_left_out(observer->env, step, &observer->named);
        if (hides_library_path(arena, step))
            observe_unread(observer, step->origin,
                           "sets LD_LIBRARY_PATH in a way that only running it would show");
    }
    pt_each(gap, &shell->gaps) {
        if (!gap->command)
            observe_unread(observer, gap->origin,
                           "cannot be followed to its end (it is too long, too deep or unclosed)");
        else if (!is_as_installed(gap->origin))
            observe_unread(observer, gap->origin,
                           pt_format(arena, "may set LD_LIBRARY_PATH through `%s`", gap->command));
    }
}

static struct pt_file *last_to_assign(const struct pt_shell *shell)
{
    struct pt_file *last = NULL;
    pt_each(step, &shell->steps)
        if (step->is_assignment && pt_equal(step->name, library_path))
            last = step->origin;
    return last;
}

bool pt_observe_activation(struct pt_env *env, const pt_strings *variables, struct pt_error *err)
{
    struct pt_readings readings;
    if (!pt_activation_read(env, variables, library_path, &readings, err))
        return false;
    struct observer observer = { .env = env };
    pt_each(step, &readings.if_set.steps)
        if (!step->origin)
            pt_strings_add(env->arena, &observer.overruled, step->name);
    observe_reading(&observer, &readings.if_set);
    observe_reading(&observer, &readings.if_unset);

    struct pt_file *last = last_to_assign(&readings.if_set) ?: last_to_assign(&readings.if_unset);
    if (last && !pt_readings_agree(&readings))
        observe_unread(&observer, last,
                       last_to_assign(&readings.if_unset) && !readings.if_unset.is_exported
                           ? "sets LD_LIBRARY_PATH without exporting it"
                           : "sets LD_LIBRARY_PATH by whether the calling shell has it");
    return true;
}
