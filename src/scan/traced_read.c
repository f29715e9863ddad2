/* Reads traces, sees whether they fit the env, and lists the libraries that they took elsewhere. */
#include <string.h>

#include "ptpack/env/glance.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/system/system.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "traced_excluded.h"

static bool ran_code_of_env(const struct pt_traced_files *files, const struct pt_trace *trace)
{
    pt_each(program, &trace->programs)
        if (pt_traced_file(files, program->path, program->real))
            return true;
    pt_each(library, &trace->libraries)
        if (pt_traced_file(files, library->path, library->real))
            return true;
    return false;
}

/* Why the trace cannot show which files stay unloaded; NULL if it can. */
static const char *shortcoming_of(const struct pt_traced_files *files, const struct pt_trace *trace)
{
    const struct pt_env *env = files->env;
    const struct pt_digest packages = pt_env_fingerprint(env);
    if (!pt_equal(trace->env, env->prefix))
        return pt_format(env->arena, "is a trace of another env, %s", trace->env);
    if (!pt_digest_equal(&trace->packages, &packages))
        return "was recorded before the env's packages changed";
    if (trace->cut_short)
        return "is of a run that was cut short";
    if (trace->status)
        return pt_format(env->arena,
                         "is of a run that failed with status %d, and may have stopped early",
                         trace->status);
    if (trace->unseen.count)
        return pt_format(env->arena, "could not follow %s",
                         pt_name_some(env->arena, &trace->unseen));
    if (!ran_code_of_env(files, trace))
        return "saw none of the env's programs or libraries run";
    return NULL;
}

/* glibc opens these by itself, and the target's glibc has its own. */
static bool belongs_to_glibc(const char *path)
{
    const char *name = pt_path_name(path);
    return pt_is_glibc_library(name) || pt_is_loader_name(name) ||
           pt_starts_with(name, "libnss_") || strstr(path, "/gconv/");
}

static void note_needed(struct pt_arena *arena, struct pt_table *needed,
                        const struct pt_elf_facts *facts)
{
    if (facts)
        pt_each(name, &facts->needed)
            pt_table_put(arena, needed, pt_path_name(*name), *name);
}

static void add_library(struct pt_arena *arena, struct pt_traces *traces,
                        const struct pt_loaded_library *library)
{
    pt_each(known, &traces->libraries) {
        if (pt_equal(known->path, library->path) && known->by_name == library->by_name) {
            known->is_linked &= library->is_linked;
            return;
        }
    }
    pt_push(arena, &traces->libraries, *library);
}

static bool stays_in_project(const struct pt_traced_files *files, const struct pt_trace *trace,
                             const char *path, const char *real)
{
    return pt_traced_is_in_project(trace, real) && pt_traced_is_outside(files, trace, path, real);
}

static void gather_libraries(const struct pt_traced_files *files, const struct pt_trace *trace,
                             struct pt_traces *traces)
{
    struct pt_arena *arena = files->env->arena;
    const struct pt_table written = pt_written_by(arena, trace);
    struct pt_table needed = { 0 }, needed_by_project = { 0 };
    PT_VEC(struct pt_loaded_library) found = { 0 };
    pt_each(library, &trace->libraries) {
        if (pt_equal(library->real, library->program))
            continue;
        bool is_private = !pt_is_system_path(arena, library->path);
        bool is_of_project = stays_in_project(files, trace, library->path, library->real);
        /* What an outside program loads is its own affair, but for what the project's would miss.
         */
        const struct pt_file *program = pt_traced_file(files, library->program, library->program);
        if (!program && !(is_private && !is_of_project &&
                          stays_in_project(files, trace, library->program, library->program)))
            continue;
        struct pt_file *file = pt_traced_file(files, library->path, library->real);
        const struct pt_elf_facts *facts =
            file ? file->elf_on_disk : pt_traced_elf_facts(arena, library->real);
        note_needed(arena, &needed, program ? program->elf_on_disk : NULL);
        note_needed(arena, is_of_project ? &needed_by_project : &needed, facts);

        bool is_added = file && file->root && file->root->kind == PT_ROOT_ADDED;
        if (!is_added && !pt_traced_is_outside(files, trace, library->path, library->real))
            continue;
        if (belongs_to_glibc(library->path) || pt_table_get(&written, library->real))
            continue;
        *pt_append(arena, &found) = (struct pt_loaded_library){
            .name = pt_path_name(library->path),
            .path = library->path,
            .facts = facts,
            .added = file,
            .by_name = library->by_name,
            .is_private = is_private,
            .is_in_project = pt_traced_is_in_project(trace, library->real),
        };
    }
    pt_each(library, &found) {
        const char *asked = pt_table_get(&needed, library->name);
        /* The project's libraries are not judged, so nothing else would name a private need. */
        if (!asked && (!library->is_private || library->is_in_project))
            asked = pt_table_get(&needed_by_project, library->name);
        library->is_linked = asked && (library->by_name || strchr(asked, '/'));
        add_library(arena, traces, library);
    }
}

bool pt_traces_read(struct pt_env *env, const pt_strings *paths, bool must_be_complete,
                    struct pt_traces *traces, struct pt_error *err)
{
    *traces = (struct pt_traces){ .is_complete = paths->count > 0 };
    if (must_be_complete && !paths->count) {
        pt_error_set(err, PT_USAGE, "--allow-unloaded needs --trace FILE");
        return pt_hint(err, "Record one with: ptpack trace ENV -- COMMAND");
    }
    if (!paths->count)
        return true;
    pt_each(path, paths) {
        const struct pt_trace *trace = pt_trace_read(env->arena, *path, err);
        if (!trace)
            return false;
        pt_push(env->arena, &traces->all, trace);
    }

    const struct pt_traced_files files = pt_traced_files_of(env);
    for (size_t i = 0; i < paths->count; i++) {
        const struct pt_trace *trace = traces->all.items[i];
        const char *path = paths->items[i], *shortcoming = shortcoming_of(&files, trace);
        if (shortcoming && must_be_complete) {
            pt_error_set(err, PT_USAGE, "--allow-unloaded: %s %s", path, shortcoming);
            return pt_hint(err, "Trace a whole run in this env, and give that trace instead.");
        }
        if (shortcoming) {
            pt_warn("%s %s", path, shortcoming);
            traces->is_complete = false;
        }
        gather_libraries(&files, trace, traces);
    }
    pt_observe_excluded(env, traces);
    return true;
}
