/* What the calls on files mean for the trace. Those that take no `fd` read tracee->pending. */
#pragma once

#include "notes.h"
#include "tracee.h"

void pt_saw_open(struct pt_notes *notes, struct pt_tracee *tracee, int fd);
void pt_saw_listing(struct pt_notes *notes, const struct pt_tracee *tracee, int fd);
void pt_saw_code_mapping(struct pt_notes *notes, const struct pt_tracee *tracee, int fd);
void pt_saw_new_folder(struct pt_notes *notes, const struct pt_tracee *tracee);
/* A rename or a hard link. */
void pt_saw_new_name(struct pt_notes *notes, const struct pt_tracee *tracee);
void pt_saw_exec(struct pt_notes *notes, const struct pt_tracee *tracee);
void pt_saw_failed_lookup(struct pt_notes *notes, const struct pt_tracee *tracee, bool is_exec);
