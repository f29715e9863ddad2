#include "notes.h"

#include <string.h>

#include "ptpack/util/path.h"

bool pt_notes_first(struct pt_notes *notes, const char *kind, const char *one, const char *other)
{
    const char *key = pt_format(notes->scratch, "%s %zu %s%s", kind, strlen(one), one, other);
    if (pt_table_get(&notes->known, key))
        return false;
    pt_table_put(notes->arena, &notes->known, pt_strdup(notes->arena, key), notes);
    return true;
}

static bool is_made_by_run(const struct pt_notes *notes, const char *real)
{
    char *path = pt_strdup(notes->scratch, real);
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0')
        if (pt_table_get(&notes->made, path))
            return true;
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
    if (is_made && !pt_table_get(&notes->made, real))
        pt_table_put(arena, &notes->made, pt_strdup(arena, real), notes);
    if (pt_notes_first(notes, "written", real, ""))
        pt_push(arena, &notes->run->trace.written, pt_strdup(arena, real));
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

void pt_notes_finish(struct pt_notes *notes)
{
    pt_strings still_missing = { 0 };
    pt_each(path, &notes->run->missing)
        if (!pt_table_get(&notes->made, *path))
            pt_push(notes->arena, &still_missing, *path);
    notes->run->missing = still_missing;
}
