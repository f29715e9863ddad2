/* Failures that cannot return: memory has run out, or a library has aborted for want of it. */
#pragma once

#include <stdbool.h>

/* As mkdtemp(). Such a failure removes the folder, until it is spared. The path is not copied. */
bool pt_fatal_mkdtemp(char *path);
void pt_fatal_spare(const char *folder);
/* Such a failure names this folder as holding the user's files, until it is set to NULL. */
void pt_fatal_set_kept(const char *folder);

/* From any thread: says so, removes those folders and exits. */
_Noreturn void pt_out_of_memory(void);
/* The status that it exits with, which is PT_FAILED unless this is called. */
void pt_fatal_set_status(int status);
