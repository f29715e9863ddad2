/* Collects what a run did, each thing once. All strings are copied. */
#pragma once

#include "ptpack/trace/tracer.h"
#include "ptpack/util/table.h"

struct pt_notes {
    struct pt_arena *arena;
    struct pt_arena *scratch; /* for the handling of one stop */
    struct pt_traced_run *run;
    bool notes_missing;
    struct pt_table known;
    struct pt_table origins; /* whether the run made what is at and below a path */
    pt_strings placed;       /* its keys */
};

/* True the first time that it is asked about this kind and these two texts. */
bool pt_notes_first(struct pt_notes *notes, const char *kind, const char *one, const char *other);

/* These two pass over what the run has made. */
void pt_note_read(struct pt_notes *notes, const char *path, const char *real);
void pt_note_listed(struct pt_notes *notes, const char *path, const char *real);
/* `is_made` if nothing is left of what was there before, in the file or below the folder. */
void pt_note_written(struct pt_notes *notes, const char *real, bool is_made);
/* What lies in it stays the run's own, or not, as it was. */
void pt_note_moved_folder(struct pt_notes *notes, const char *old, const char *real);
void pt_note_library(struct pt_notes *notes, const struct pt_traced_library *library);
void pt_note_program(struct pt_notes *notes, const char *path, const char *real,
                     bool is_interpreter);
void pt_note_contact(struct pt_notes *notes, enum pt_contact_kind kind, const char *address,
                     const char *program);
void pt_note_unseen(struct pt_notes *notes, const char *program);
void pt_note_missing(struct pt_notes *notes, const char *path);
/* Adds the code that the helpers ran, unless it is the system's and the env has no part in it. */
void pt_notes_add_helpers(struct pt_notes *notes, const struct pt_trace *helpers, const char *env);
/* Takes what the run went on to make out of what it missed. */
void pt_notes_finish(struct pt_notes *notes);
