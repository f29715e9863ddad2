/* What a parent may hand down: closed or non-blocking standard descriptors, and blocked signals. */
#pragma once

#include <stdbool.h>

/*
 * For the start of main. No file that is opened later gets descriptor 0, 1 or 2, and using one that
 * was closed still fails. stdout and stderr wait for a slow reader. No signal is blocked.
 */
void pt_inherited_reset(void);
bool pt_was_closed(int standard_fd);
/* For just before exec: the parent's signal mask again, and /dev/null for what was closed. */
void pt_inherited_pass_on(void);
