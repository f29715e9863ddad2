/* Diagnostics and progress on standard error. Each message is one line, escaped when printed. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "ptpack/util/text.h"

/* Quiet drops notes, plain lines and progress; warnings and errors stay. */
void pt_log_setup(const char *program, bool quiet);
const char *pt_program(void);
bool pt_is_quiet(void);
/* A terminal that is not dumb, with NO_COLOR unset or empty. */
bool pt_wants_colour(FILE *stream);

void pt_say(const char *format, ...) PT_PRINTF(1);
void pt_note(const char *format, ...) PT_PRINTF(1);
void pt_warn(const char *format, ...) PT_PRINTF(1);
/* A warning for each of the first few dozen names, and one that counts the rest. */
void pt_warn_of_each(const char *what, const pt_strings *names);
void pt_log_error(const struct pt_error *err);

/* One bar at a time, drawn only on a terminal. Any thread may add. */
void pt_progress_begin(const char *label, uint64_t total_bytes);
void pt_progress_add(uint64_t bytes);
void pt_progress_end(void);

/* Seconds on a clock that only goes forward. */
double pt_seconds(void);
