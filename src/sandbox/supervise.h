/*
 * bubblewrap passes no signal on, and dies of Ctrl-C before its command can clean up. So it runs
 * in a session of its own, and we send our signals straight to the command.
 */
#pragma once

#include "ptpack/util/error.h"

/*
 * The process that becomes the command writes a line to a descriptor, which gives us its PID. This
 * picks one that a shell can name and our caller did not hand down, or gives -1.
 */
int pt_choose_announce_fd(struct pt_error *err);

/* Runs in a child, and returns the status that the child exits with. */
typedef int pt_supervised_fn(const void *context);

/* Fails if no command announced itself. The signals that are passed on stay blocked. */
bool pt_supervise(pt_supervised_fn *start, const void *context, int announce_fd, int *wait_status,
                  struct pt_error *err);
