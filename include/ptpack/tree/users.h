/* Who on this host uses a tree? */
#pragma once

#include "ptpack/util/error.h"
#include "ptpack/util/memory.h"

/*
 * Sets *user to one of them, as "process 12 (python)", or to NULL. A process uses a tree if it runs
 * or has open a file of it, works in it, or names it in its arguments or variables. Of other users'
 * processes and other containers', only some can be seen. Fails if there is no /proc.
 */
bool pt_tree_find_user(struct pt_arena *arena, const char *path, const char **user,
                       struct pt_error *err);

/*
 * A descriptor of the folder that keeps it from being reserved, until it is closed or we exec. It
 * waits for a reservation that is there, and gives -1 if the folder is gone then. Nothing is
 * written.
 */
int pt_tree_hold(const char *path);
/* For a tree that may be removed: makes others wait to hold it. False if one holds it already. */
bool pt_tree_reserve(int folder);
