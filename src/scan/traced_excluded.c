#include <string.h>

#include "traced_excluded.h"

#include "ptpack/format/project.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* The code, or the data, that one folder loses. */
struct loss {
    const char *first; /* a place */
    size_t count;
    bool is_code;
};

struct losses {
    struct pt_env *env;
    PT_VEC(struct loss *) all;
    struct pt_table by_key;
    struct pt_table seen; /* places */
};

/* NULL if the file travels, or lies in no root. */
static const char *empty_place_of(const struct pt_env *env, const char *path)
{
    const char *place = pt_env_place_of(env, path), *outside = NULL;
    if (!place || pt_env_resolve(env, env->arena, place, &outside) || outside)
        return NULL;
    return pt_is_file(path) ? place : NULL;
}

static bool is_in_project(const struct pt_env *env, const char *place)
{
    return pt_project_root(&env->roots) && pt_path_below(place, PT_PROJECT_PLACE);
}

static void note_use(struct losses *losses, const struct pt_trace *trace, const char *used,
                     bool was_run)
{
    struct pt_arena *arena = losses->env->arena;
    const char *path = pt_traced_source(arena, used);
    const char *place = empty_place_of(losses->env, path);
    if (!place || pt_table_get(&losses->seen, place))
        return;
    pt_table_put(arena, &losses->seen, place, place);

    /* Without a project, users copy what lies right in the run's folder, such as its script. */
    bool is_copied =
        pt_equal(pt_path_parent(arena, path), trace->folder) && !is_in_project(losses->env, place);
    bool is_code =
        (was_run || pt_ends_with(path, ".py") || pt_ends_with(path, ".pyc")) && !is_copied;
    const char *key = pt_format(arena, "%d %s", is_code, pt_path_parent(arena, place));
    struct loss *loss = pt_table_get(&losses->by_key, key);
    if (!loss) {
        loss = pt_new(arena, struct loss);
        *loss = (struct loss){ .first = place, .is_code = is_code };
        pt_table_put(arena, &losses->by_key, key, loss);
        pt_push(arena, &losses->all, loss);
    }
    loss->count++;
}

static void note_trace(struct losses *losses, const struct pt_trace *trace)
{
    const struct pt_table written = pt_written_by(losses->env->arena, trace);
    pt_each(program, &trace->programs)
        if (!pt_table_get(&written, program->real))
            note_use(losses, trace, program->path, true);
    pt_each(library, &trace->libraries)
        if (!pt_table_get(&written, library->real))
            note_use(losses, trace, library->path, true);
    pt_each(file, &trace->read)
        note_use(losses, trace, file->path, false);
}

void pt_observe_excluded(struct pt_env *env, const struct pt_traces *traces)
{
    struct losses losses = { .env = env };
    pt_each(trace, &traces->all)
        note_trace(&losses, *trace);
    pt_each(each, &losses.all) {
        const struct loss *loss = *each;
        struct pt_observation *observation =
            pt_env_observe(env, "excluded-file", NULL,
                           loss->is_code ? "is code that a traced run used, and is left out"
                                         : "was read by a traced run, and is left out");
        observation->file = loss->first;
        observation->cause = loss->is_code ? "code" : NULL;
        if (is_in_project(env, loss->first)) {
            observation->cause = loss->is_code ? "project-code" : "project";
            observation->subject = loss->first;
        }
        if (strstr(loss->first, "/.git/"))
            observation->cause = "git";
        if (loss->count > 1)
            observation->detail =
                pt_format(env->arena, "The same goes for %zu more in its folder.", loss->count - 1);
    }
}
