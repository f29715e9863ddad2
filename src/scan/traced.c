/* The facts of traces that a bundle keeps. */
#include <string.h>

#include "ptpack/loader/tokens.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/releases.h"
#include "ptpack/system/system.h"
#include "ptpack/util/path.h"
#include "traced_added.h"
#include "traced_data.h"

static void mark_loaded(const struct pt_traced_files *files, struct pt_table *loaded,
                        const char *path, const char *real)
{
    const struct pt_file *file = pt_traced_file(files, path, real);
    if (file)
        pt_table_put(files->env->arena, loaded, file->entry.path, file);
}

static void mark_place(const struct pt_env *env, struct pt_table *loaded, const char *place)
{
    const struct pt_file *file = pt_env_resolve(env, env->arena, place, NULL);
    if (file)
        pt_table_put(env->arena, loaded, file->entry.path, file);
}

/* Another loader or CPU takes another of a library's glibc-hwcaps variants, or its plain copy. */
static void mark_variants(const struct pt_env *env, struct pt_table *loaded, const char *path)
{
    struct pt_arena *arena = env->arena;
    const char *place = pt_env_place_of(env, path);
    if (!place)
        return;
    const char *name = pt_path_name(place), *folder = pt_path_parent(arena, place);
    const char *above = pt_path_parent(arena, folder);
    if (pt_equal(pt_path_name(above), PT_HWCAPS_FOLDER))
        folder = pt_path_parent(arena, above);
    mark_place(env, loaded, pt_path_join(arena, folder, name));
    for (const struct pt_hwcaps *hwcaps = pt_hwcaps; hwcaps->name; hwcaps++) {
        const char *variant = pt_format(arena, PT_HWCAPS_FOLDER "/%s/%s", hwcaps->name, name);
        mark_place(env, loaded, pt_path_join(arena, folder, variant));
    }
}

static pt_strings loaded_objects(const struct pt_traced_files *files,
                                 const struct pt_traces *traces, const pt_objects *objects)
{
    struct pt_table loaded = { 0 };
    pt_each(trace, &traces->all) {
        pt_each(program, &(*trace)->programs)
            mark_loaded(files, &loaded, program->path, program->real);
        pt_each(library, &(*trace)->libraries) {
            mark_loaded(files, &loaded, library->path, library->real);
            mark_variants(files->env, &loaded, library->path);
        }
        /* The run may have loaded a copy of what it read. */
        pt_each(file, &(*trace)->read)
            mark_loaded(files, &loaded, file->path, file->real);
    }
    pt_strings paths = { 0 };
    pt_each(object, objects)
        if (pt_table_get(&loaded, (*object)->path))
            pt_push(files->env->arena, &paths, (*object)->path);
    return paths;
}

/* The glibc that a library needs, with the outside libraries that were loaded for it. */
static const char *glibc_floor_in_run(struct pt_arena *arena, const struct pt_traces *traces,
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
                .laptop_glibc = glibc_floor_in_run(arena, traces, library),
                .is_private = library->is_private,
                .is_dlopened = true,
            },
            .is_in_project = library->is_in_project,
        };
    }
}

/* Such as gcc's cc1 or git's git-remote-http: the program that starts it is the one to name. */
static bool is_helper(struct pt_arena *arena, const pt_strings *started, const char *path)
{
    if (!pt_is_system_path(arena, path) && !pt_path_below(path, "/usr/libexec"))
        return false;
    /* gcc goes by many names. */
    if (started->count && strstr(path, "/gcc/"))
        return true;
    const char *folder = pt_format(arena, "%s/", pt_path_parent(arena, path));
    pt_each(name, started)
        if (strstr(folder, pt_format(arena, "/%s/", *name)) ||
            strstr(folder, pt_format(arena, "/%s-", *name)))
            return true;
    return false;
}

/* Users copy it themselves. Unlike a compiled program, it asks nothing of the target. */
static bool is_job_script(struct pt_arena *arena, const struct pt_trace *trace,
                          const struct pt_traced_program *program)
{
    return program == trace->programs.items && pt_traced_is_in_project(trace, program->real) &&
           !pt_traced_elf_facts(arena, program->real);
}

static void note_programs(const struct pt_traced_files *files, const struct pt_trace *trace,
                          struct pt_traced *traced)
{
    struct pt_arena *arena = files->env->arena;
    const struct pt_table written = pt_written_by(arena, trace);
    pt_strings started = { 0 };
    pt_each(program, &trace->programs) {
        if (!pt_traced_is_outside(files, trace, program->path, program->real) ||
            pt_table_get(&written, program->real) || is_job_script(arena, trace, program) ||
            is_helper(arena, &started, program->path))
            continue;
        if (!pt_equal(pt_path_name(program->path), "sh"))
            pt_strings_add(arena, &started, pt_path_name(program->path));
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

void pt_scan_traced(struct pt_env *env, const struct pt_traces *traces, const pt_strings *variables,
                    struct pt_needs *needs)
{
    if (!traces->all.count)
        return;
    const struct pt_traced_files files = pt_traced_files_of(env);
    struct pt_traced *traced = &needs->traced;
    *traced = (struct pt_traced){
        .is_complete = traces->is_complete,
        .loaded = loaded_objects(&files, traces, &needs->objects),
        .data = pt_outside_data_of(&files, traces),
    };
    pt_note_unfound_caches(&files, traces, variables, &traced->data);
    pt_observe_added(&files, traces, variables, &needs->observations);
    note_opened(env->arena, traces, traced);
    note_contacts(env->arena, traces, traced);
    pt_each(trace, &traces->all) {
        traced->used_gpu |= (*trace)->used_gpu;
        note_programs(&files, *trace, traced);
    }
}
