/* The facts of traces that a bundle keeps. */
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/releases.h"
#include "ptpack/system/system.h"
#include "ptpack/util/path.h"
#include "traced_data.h"

static void mark_loaded(const struct pt_traced_files *files, struct pt_table *loaded,
                        const char *path, const char *real)
{
    const struct pt_file *file = pt_traced_file(files, path, real);
    if (file)
        pt_table_put(files->env->arena, loaded, file->entry.path, file);
}

static pt_strings loaded_objects(const struct pt_traced_files *files,
                                 const struct pt_traces *traces, const pt_objects *objects)
{
    struct pt_table loaded = { 0 };
    pt_each(trace, &traces->all) {
        pt_each(program, &(*trace)->programs)
            mark_loaded(files, &loaded, program->path, program->real);
        pt_each(library, &(*trace)->libraries)
            mark_loaded(files, &loaded, library->path, library->real);
    }
    pt_strings paths = { 0 };
    pt_each(object, objects)
        if (pt_table_get(&loaded, (*object)->path))
            pt_push(files->env->arena, &paths, (*object)->path);
    return paths;
}

/* The glibc that a library needs, with the outside libraries that were loaded for it. */
static const char *glibc_floor_of(struct pt_arena *arena, const struct pt_traces *traces,
                                  const struct pt_loaded_library *start)
{
    pt_strings names = { 0 }, versions = { 0 };
    pt_push(arena, &names, start->name);
    for (size_t i = 0; i < names.count; i++) {
        pt_each(library, &traces->libraries) {
            if (!library->facts || !pt_equal(library->name, names.items[i]))
                continue;
            pt_each(need, &library->facts->needed_versions)
                pt_push(arena, &versions, need->version);
            pt_each(name, &library->facts->needed)
                pt_strings_add(arena, &names, *name);
        }
    }
    return pt_highest_version(&versions, "GLIBC_");
}

static void note_opened(struct pt_arena *arena, const struct pt_traces *traces,
                        struct pt_traced *traced)
{
    pt_each(library, &traces->libraries) {
        if (library->is_linked || library->added || library->is_found_in_bundle)
            continue;
        *pt_append(arena, &traced->opened) = (struct pt_opened_library){
            .link = {
                .name = library->by_name ? library->name : library->path,
                .search = library->by_name ? PT_SEARCH_DEFAULT : PT_SEARCH_PATH,
                .laptop_path = library->path,
                .laptop_glibc = glibc_floor_of(arena, traces, library),
                .is_private = library->is_private,
                .is_dlopened = true,
            },
            .is_in_project = library->is_in_project,
        };
    }
}

/* Such as gcc's cc1: the program that starts it is the one to name. */
static bool is_helper_of_system(struct pt_arena *arena, const char *path)
{
    return pt_is_system_path(arena, path) || pt_path_below(path, "/usr/libexec");
}

static void note_programs(const struct pt_traced_files *files, const struct pt_trace *trace,
                          struct pt_traced *traced)
{
    struct pt_arena *arena = files->env->arena;
    bool has_starter = false;
    pt_each(program, &trace->programs) {
        if (!pt_traced_is_outside(files, trace, program->path, program->real) ||
            pt_table_get(&files->written, program->real))
            continue;
        bool is_job_script =
            program == trace->programs.items && pt_traced_is_in_project(trace, program->real);
        if (is_job_script || (has_starter && is_helper_of_system(arena, program->path)))
            continue;
        has_starter |= !pt_equal(pt_path_name(program->path), "sh");
        bool is_known = false;
        pt_each(known, &traced->programs)
            is_known |= pt_equal(known->path, program->path);
        if (is_known)
            continue;
        const char *place = pt_path_join(arena, "bin", pt_path_name(program->path));
        *pt_append(arena, &traced->programs) = (struct pt_outside_program){
            .path = program->path,
            .place = pt_env_find(files->env, place) ? NULL : place,
        };
    }
}

static void note_contacts(struct pt_arena *arena, const struct pt_traces *traces,
                          struct pt_traced *traced)
{
    struct pt_table known = { 0 };
    pt_each(trace, &traces->all) {
        pt_each(contact, &(*trace)->contacts) {
            const char *kind = pt_contact_kind_name(contact->kind);
            const char *key = pt_format(arena, "%s %s", kind, contact->address);
            if (pt_table_get(&known, key))
                continue;
            pt_table_put(arena, &known, key, key);
            pt_push(arena, &traced->contacts,
                    (struct pt_contact){ kind, contact->address, pt_path_name(contact->program) });
        }
    }
}

void pt_scan_traced(struct pt_env *env, const struct pt_traces *traces, struct pt_needs *needs)
{
    if (!traces->all.count)
        return;
    const struct pt_traced_files files = pt_traced_files_of(env, traces);
    struct pt_traced *traced = &needs->traced;
    *traced = (struct pt_traced){
        .is_complete = traces->is_complete,
        .loaded = loaded_objects(&files, traces, &needs->objects),
        .data = pt_outside_data_of(&files, traces),
    };
    note_opened(env->arena, traces, traced);
    note_contacts(env->arena, traces, traced);
    pt_each(trace, &traces->all) {
        traced->used_gpu |= (*trace)->used_gpu;
        note_programs(&files, *trace, traced);
    }
}
