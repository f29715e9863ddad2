#include "left_behind.h"

#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static const char *laptop_path_of(const struct pt_env *env, const char *place)
{
    for (const char *above = place; *above;) {
        above = pt_path_parent(env->arena, above);
        const struct pt_file *folder = pt_env_resolve(env, env->arena, above, NULL);
        if (folder && folder->source)
            return pt_path_join(env->arena, folder->source, pt_path_below(place, above));
    }
    return NULL;
}

struct left_out {
    const char *place;
    const char *path;
};

typedef PT_VEC(struct left_out) left_out_list;

static left_out_list find_left_out(const struct pt_env *env, const pt_strings *empty_places)
{
    left_out_list list = { 0 };
    pt_each(place, empty_places) {
        const char *path = laptop_path_of(env, *place);
        if (path && access(path, F_OK) == 0)
            pt_push(env->arena, &list, (struct left_out){ *place, path });
    }
    return list;
}

/* What is left out is the library itself, or a folder of the search path. */
static const char *place_of_library(struct pt_arena *arena, const left_out_list *list,
                                    const char *name)
{
    pt_each(item, list) {
        if (pt_equal(pt_path_name(item->place), pt_path_name(name)))
            return item->place;
        if (pt_is_file(pt_path_join(arena, item->path, name)))
            return pt_path_join(arena, item->place, name);
    }
    return NULL;
}

static struct pt_observation *observe_left_out(struct pt_env *env, const char *place,
                                               const char *cause, const char *harm)
{
    struct pt_observation *observation = pt_env_observe(
        env, "excluded-file", NULL, pt_format(env->arena, "is left out, and %s", harm));
    observation->cause = cause;
    observation->file = place;
    return observation;
}

void pt_observe_left_behind(struct pt_env *env, const struct pt_policy *policy,
                            const pt_objects *objects, const pt_strings *empty_places)
{
    const left_out_list left_out = find_left_out(env, empty_places);
    struct pt_table seen = { 0 };
    pt_each(object, objects) {
        pt_each(link, &(*object)->links) {
            /* Where the laptop has another copy, the rules ask whether the target has one too. */
            if (link->provider || link->laptop_path || pt_table_get(&seen, link->name))
                continue;
            pt_table_put(env->arena, &seen, link->name, link);
            const char *place = place_of_library(env->arena, &left_out, link->name);
            if (!place || pt_policy_provides(policy, link->name))
                continue;
            const char *harm = pt_format(env->arena, "%s needs it", (*object)->path);
            observe_left_out(env, place, "library", harm)->package = (*object)->package;
        }
    }
}

static void observe_for_python(struct pt_env *env, const char *place)
{
    observe_left_out(env, place, "python", "Python cannot start without it");
}

/* From PREFIX/bin/python3.12 to a file of PREFIX/lib/python3.12. */
static const char *module_of(struct pt_arena *arena, const char *python, const char *lib,
                             const char *module)
{
    const char *prefix = pt_path_parent(arena, pt_path_parent(arena, python));
    return pt_path_join(arena, prefix,
                        pt_format(arena, "%s/%s/%s", lib, pt_path_name(python), module));
}

static void observe_module(struct pt_env *env, const struct pt_file *python, const char *module)
{
    static const char *const libs[] = { "lib", "lib64" };
    for (size_t i = 0; python->source && i < PT_COUNT(libs); i++) {
        const char *laptop_path = module_of(env->arena, python->source, libs[i], module);
        if (!pt_is_file(laptop_path))
            continue;
        const char *place = module_of(env->arena, python->entry.path, libs[i], module);
        /* What is left of a base Python counts as outside too, but no link is reported for it. */
        const char *outside = NULL;
        if (!pt_env_resolve(env, env->arena, place, &outside) &&
            (!outside || python->root->kind == PT_ROOT_BASE_PYTHON))
            observe_for_python(env, place);
        return;
    }
}

/* A link that leads out of the roots has a finding of its own. */
static bool is_command_left_out(const struct pt_env *env, const char *place)
{
    const char *outside = NULL;
    return !pt_env_resolve(env, env->arena, place, &outside) && !outside &&
           pt_is_file(pt_path_join(env->arena, env->prefix, place));
}

void pt_observe_python_left_behind(struct pt_env *env)
{
    if (is_command_left_out(env, "bin/python"))
        observe_for_python(env, "bin/python");
    else if (is_command_left_out(env, "bin/python3"))
        observe_for_python(env, "bin/python3");
    if (env->python) {
        const struct pt_file *python = pt_env_find(env, env->python);
        observe_module(env, python, "os.py");
        observe_module(env, python, "encodings/__init__.py");
    }
}
