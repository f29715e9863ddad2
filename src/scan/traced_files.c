#include "traced_files.h"

#include <stdlib.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct pt_traced_files pt_traced_files_of(struct pt_env *env, const struct pt_traces *traces)
{
    struct pt_traced_files files = { .env = env };
    pt_env_sort_files(env);
    pt_each(file, &env->files)
        if ((*file)->source && pt_entry_has_content(&(*file)->entry))
            pt_table_put(env->arena, &files.by_source, (*file)->source, *file);
    pt_each(trace, &traces->all)
        pt_each(path, &(*trace)->written)
            pt_table_put(env->arena, &files.written, *path, *path);
    return files;
}

static struct pt_file *file_at(const struct pt_env *env, const char *path)
{
    const char *place = pt_env_place_of(env, path);
    return place ? pt_env_resolve(env, env->arena, place, NULL) : NULL;
}

struct pt_file *pt_traced_file(const struct pt_traced_files *files, const char *path,
                               const char *real)
{
    struct pt_file *file = pt_table_get(&files->by_source, real);
    if (!file)
        file = file_at(files->env, path);
    return file ? file : file_at(files->env, real);
}

bool pt_traced_is_outside(const struct pt_traced_files *files, const struct pt_trace *trace,
                          const char *path, const char *real)
{
    return !pt_path_below(real, trace->env) && !pt_traced_file(files, path, real) &&
           !pt_env_place_of(files->env, real);
}

const char *pt_real_home(struct pt_arena *arena)
{
    const char *home = getenv("HOME");
    return home && *home == '/' ? pt_real_path(arena, home) : NULL;
}

bool pt_traced_is_in_project(const struct pt_trace *trace, const char *real)
{
    if (!pt_path_below(real, trace->folder) || pt_equal(trace->folder, "/"))
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *home = pt_real_home(arena);
    return !home || !pt_path_below(home, trace->folder);
}
