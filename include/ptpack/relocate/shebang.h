/* The start of a script whose interpreter lies in the tree. */
#pragma once

#include "ptpack/format/record.h"
#include "ptpack/relocate/matcher.h"

/* Kernels before 5.1 cut the line here. */
#define PT_SHEBANG_LIMIT 127
/* How much of a script's start the functions below need. */
#define PT_SCRIPT_HEAD_SIZE 8192

/*
 * To Python, Perl, R, Ruby and Tcl a form feed is blank, so a line that starts so is a comment. To
 * the shell it starts a command that is not found.
 */
#define PT_FOR_THE_SHELL "\f#/ 2>/dev/null || "

/* Goes by the last name in the path. */
bool pt_is_python(const char *interpreter);
/* Consumes the line if it declares Python's encoding (PEP 263); else gives "". */
const char *pt_take_coding_line(struct pt_arena *arena, const char **at);

/* Appends the start of the script for `prefix`. */
void pt_shebang_render(const struct pt_record *record, const char *prefix, struct pt_buffer *text);
/* False if the kernel cannot start the script at `prefix`, and no trampoline helps. */
bool pt_shebang_works(const struct pt_record *record, const char *prefix);

/*
 * The record for a script that starts with `head`; false if its interpreter lies under none of the
 * matcher's prefixes. With `keep_form`, a trampoline stays one where a plain line would do.
 */
bool pt_shebang_plan(struct pt_arena *arena, const struct pt_matcher *matcher, const char *head,
                     bool keep_form, struct pt_record *record);

/*
 * Where bin/PROGRAM under `prefix` did not fit, conda wrote `#!/usr/bin/env PROGRAM`. If `head`
 * can be such a start, gives the record that binds it to that file again, and returns PROGRAM.
 */
const char *pt_shebang_plan_unbound(struct pt_arena *arena, const struct pt_old_prefix *prefix,
                                    const char *head, struct pt_record *record);
