#include "traced_files.h"

#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/locate/detect.h"
#include "ptpack/relocate/bytecode.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct pt_traced_files pt_traced_files_of(struct pt_env *env)
{
    struct pt_traced_files files = { .env = env };
    pt_env_sort_files(env);
    pt_each(file, &env->files)
        if ((*file)->source && pt_entry_has_content(&(*file)->entry))
            pt_table_put(env->arena, &files.by_source, (*file)->source, *file);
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

bool pt_traced_is_in_project(const struct pt_trace *trace, const char *real)
{
    if (!pt_path_below(real, trace->folder) || pt_equal(trace->folder, "/"))
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *home = pt_real_home(arena);
    return !home || !pt_path_below(home, trace->folder);
}

struct pt_table pt_written_by(struct pt_arena *arena, const struct pt_trace *trace)
{
    struct pt_table written = { 0 };
    pt_each(path, &trace->written)
        pt_table_put(arena, &written, *path, *path);
    return written;
}

const char *pt_traced_source(struct pt_arena *arena, const char *path)
{
    const char *source = strstr(path, "/__pycache__/") ? pt_bytecode_source(arena, path) : NULL;
    return source ? source : path;
}

const struct pt_elf_facts *pt_traced_elf_facts(struct pt_arena *arena, const char *path)
{
    pt_auto(fd) int fd = pt_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return fd < 0 ? NULL : pt_elf_read_outline(arena, fd);
}

bool pt_variables_lead_to(const pt_strings *variables, const struct pt_file *file)
{
    static const char prefix[] = "{prefix}/";
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_each(variable, variables) {
        const char *sign = strchr(*variable, '=');
        const pt_strings paths = pt_split(arena, sign ? sign + 1 : "", ':');
        pt_each(path, &paths)
            if (pt_starts_with(*path, prefix) &&
                pt_path_below(file->entry.path, pt_path_fold(arena, *path + strlen(prefix))))
                return true;
    }
    return false;
}
