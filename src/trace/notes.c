#include "notes.h"

#include <string.h>

#include "ptpack/system/folders.h"
#include "ptpack/util/path.h"

bool pt_notes_first(struct pt_notes *notes, const char *kind, const char *one, const char *other)
{
    const char *key = pt_format(notes->scratch, "%s %zu %s%s", kind, strlen(one), one, other);
    if (pt_table_get(&notes->known, key))
        return false;
    pt_table_put(notes->arena, &notes->known, pt_strdup(notes->arena, key), notes);
    return true;
}

static const bool made = true, moved = false;

static void set_origin(struct pt_notes *notes, const char *real, const bool *origin)
{
    const bool *before = pt_table_get(&notes->origins, real);
    if (before == origin)
        return;
    const char *key = pt_strdup(notes->arena, real);
    pt_table_put(notes->arena, &notes->origins, key, origin);
    if (!before)
        pt_push(notes->arena, &notes->placed, key);
}

/* The innermost path decides, as an input may be moved into a folder that the run made. */
static bool is_made_by_run(const struct pt_notes *notes, const char *real)
{
    char *path = pt_strdup(notes->scratch, real);
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0') {
        const bool *origin = pt_table_get(&notes->origins, path);
        if (origin)
            return *origin;
    }
    return false;
}

static void note_input(struct pt_notes *notes, const char *kind, pt_traced_paths *list,
                       const char *path, const char *real)
{
    struct pt_arena *arena = notes->arena;
    if (!pt_path_below(real, "/proc") && !is_made_by_run(notes, real) &&
        pt_notes_first(notes, kind, path, real))
        pt_push(arena, list,
                (struct pt_traced_path){ pt_strdup(arena, path), pt_strdup(arena, real) });
}

void pt_note_read(struct pt_notes *notes, const char *path, const char *real)
{
    note_input(notes, "read", &notes->run->trace.read, path, real);
}

void pt_note_listed(struct pt_notes *notes, const char *path, const char *real)
{
    note_input(notes, "listed", &notes->run->trace.listed, path, real);
}

void pt_note_written(struct pt_notes *notes, const char *real, bool is_made)
{
    struct pt_arena *arena = notes->arena;
    if (pt_path_below(real, "/proc"))
        return;
    if (is_made)
        set_origin(notes, real, &made);
    if (pt_notes_first(notes, "written", real, ""))
        pt_push(arena, &notes->run->trace.written, pt_strdup(arena, real));
}

void pt_note_moved_folder(struct pt_notes *notes, const char *old, const char *real)
{
    if (pt_equal(old, real))
        return;
    pt_note_listed(notes, old, old);
    const bool *origin = is_made_by_run(notes, old) ? &made : &moved;
    pt_each(path, &notes->placed)
        if (pt_path_below(*path, real))
            pt_table_put(notes->arena, &notes->origins, *path, origin);
    for (size_t i = 0, count = notes->placed.count; i < count; i++) {
        const char *path = notes->placed.items[i], *rest = pt_path_below(path, old);
        if (rest && *rest)
            set_origin(notes, pt_path_join(notes->scratch, real, rest),
                       pt_table_get(&notes->origins, path));
    }
    set_origin(notes, real, origin);
    if (*origin)
        pt_note_written(notes, real, true);
}

void pt_note_library(struct pt_notes *notes, const struct pt_traced_library *library)
{
    struct pt_arena *arena = notes->arena;
    if (pt_notes_first(notes, library->by_name ? "library by name" : "library", library->path,
                       library->program))
        pt_push(arena, &notes->run->trace.libraries,
                (struct pt_traced_library){ pt_strdup(arena, library->path),
                                            pt_strdup(arena, library->real),
                                            pt_strdup(arena, library->program), library->by_name });
}

void pt_note_program(struct pt_notes *notes, const char *path, const char *real,
                     bool is_interpreter)
{
    struct pt_arena *arena = notes->arena;
    if (pt_notes_first(notes, is_interpreter ? "interpreter" : "program", path, real))
        pt_push(arena, &notes->run->trace.programs,
                (struct pt_traced_program){ pt_strdup(arena, path), pt_strdup(arena, real),
                                            is_interpreter });
}

void pt_note_contact(struct pt_notes *notes, enum pt_contact_kind kind, const char *address,
                     const char *program)
{
    struct pt_arena *arena = notes->arena;
    if (pt_notes_first(notes, pt_contact_kind_name(kind), address, program))
        pt_push(arena, &notes->run->trace.contacts,
                (struct pt_traced_contact){ kind, pt_strdup(arena, address),
                                            pt_strdup(arena, program) });
}

void pt_note_unseen(struct pt_notes *notes, const char *program)
{
    if (pt_notes_first(notes, "unseen", program, ""))
        pt_push(notes->arena, &notes->run->trace.unseen, pt_strdup(notes->arena, program));
}

void pt_note_missing(struct pt_notes *notes, const char *path)
{
    if (pt_notes_first(notes, "missing", path, ""))
        pt_push(notes->arena, &notes->run->missing, pt_strdup(notes->arena, path));
}

/* Which roots there are besides the env is decided only when it is packed. */
static bool may_travel(const char *path, const char *env)
{
    return pt_path_below(path, env) ||
           !(pt_is_distribution_path(path) || pt_path_below(path, "/nix"));
}

void pt_notes_add_helpers(struct pt_notes *notes, const struct pt_trace *helpers, const char *env)
{
    pt_strings programs = { 0 };
    pt_each(program, &helpers->programs) {
        if (may_travel(program->path, env) || may_travel(program->real, env)) {
            pt_note_program(notes, program->path, program->real, program->is_interpreter);
            pt_strings_add(notes->scratch, &programs, program->real);
        }
    }
    pt_each(library, &helpers->libraries)
        if (may_travel(library->path, env) || may_travel(library->real, env) ||
            pt_strings_contain(&programs, library->program))
            pt_note_library(notes, library);
    pt_each(program, &helpers->unseen)
        if (pt_strings_contain(&programs, *program))
            pt_note_unseen(notes, *program);
}

void pt_notes_finish(struct pt_notes *notes)
{
    pt_strings still_missing = { 0 };
    pt_each(path, &notes->run->missing)
        if (!pt_table_get(&notes->origins, *path))
            pt_push(notes->arena, &still_missing, *path);
    notes->run->missing = still_missing;
}
