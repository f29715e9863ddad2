#include "traced_added.h"

#include <fnmatch.h>
#include <string.h>

#include "ptpack/platform/caches.h"
#include "ptpack/util/path.h"

struct observer {
    const struct pt_traced_files *files;
    const pt_strings *variables;
    pt_observations *observations;
    struct pt_table told; /* by cause and root */
};

static bool is_in_site_packages(const char *place)
{
    const int flags = FNM_PATHNAME | FNM_LEADING_DIR;
    return fnmatch("lib/python*/site-packages", place, flags) == 0 ||
           fnmatch("lib64/python*/site-packages", place, flags) == 0;
}

static void observe(struct observer *observer, const struct pt_file *file, const char *cause,
                    const char *deed, const char *path)
{
    struct pt_arena *arena = observer->files->env->arena;
    if (!file || !file->root || file->root->kind != PT_ROOT_ADDED ||
        pt_variables_lead_to(observer->variables, file))
        return;
    /* A package that Python finds there builds its paths from its own place. */
    if (is_in_site_packages(file->entry.path))
        return;
    const char *key = pt_format(arena, "%s %s", cause, file->root->place);
    if (pt_table_get(&observer->told, key))
        return;
    pt_table_put(arena, &observer->told, key, key);
    *pt_append(arena, observer->observations) = (struct pt_observation){
        .rule = "added-file",
        .cause = cause,
        .file = file->entry.path,
        .subject = pt_format(arena, "KEY={prefix}/%s", file->root->place),
        .message = pt_format(arena, "travels, but the run %s it as %s, which does not", deed, path),
    };
}

static void observe_trace(struct observer *observer, const struct pt_trace *trace)
{
    struct pt_arena *arena = observer->files->env->arena;
    pt_each(program, &trace->programs) {
        const struct pt_file *file = pt_traced_file(observer->files, program->path, program->real);
        if (!file || pt_traced_is_in_project(trace, program->real))
            continue;
        const char *on_path = pt_path_join(arena, "bin", pt_path_name(program->path));
        if (!pt_equal(file->entry.path, on_path))
            observe(observer, file, "program", "started", program->path);
    }
    /* Libraries and programs are among these. Caches have their own finding. */
    pt_each(read, &trace->read) {
        const struct pt_file *file = pt_traced_file(observer->files, read->path, read->real);
        if (file && file->root && file->root->kind == PT_ROOT_ADDED &&
            !pt_traced_is_in_project(trace, read->real) && !pt_cache_of(arena, read->path).cache)
            observe(observer, file, "read", "read", read->path);
    }
}

void pt_observe_added(const struct pt_traced_files *files, const struct pt_traces *traces,
                      const pt_strings *variables, pt_observations *observations)
{
    struct observer observer = { files, variables, .observations = observations };
    pt_each(library, &traces->libraries) {
        /* Python finds an extension module by its own search. */
        bool is_module = strstr(library->name, ".cpython-") || strstr(library->name, ".abi3.");
        if (!library->by_name && !library->is_linked && !library->is_in_project && !is_module)
            observe(&observer, library->added, "library", "opened", library->path);
    }
    pt_each(trace, &traces->all)
        observe_trace(&observer, *trace);
}
