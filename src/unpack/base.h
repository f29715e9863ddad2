/* The unpacked tree that a delta builds on. It is only read. */
#pragma once

#include "lacking.h"
#include "ptpack/bundle/tree.h"

/* Opens the tree at `path`, which may be NULL; if that is not the delta's base, says which is. */
struct pt_tree *pt_base_open(struct pt_arena *arena, const struct pt_header *delta,
                             const char *path, struct pt_error *err);
/*
 * Creates the files in `tree` from the base's, as packed. Bytecode that has changed is dropped;
 * other files that have go into `lacking`.
 */
bool pt_base_copy(const struct pt_tree *base, const pt_entries *files, int tree,
                  struct pt_lacking *lacking, struct pt_error *err);
/* Sets the error for a delta that is to update an env that is not there. */
void pt_base_refuse_first_update(const struct pt_header *delta, struct pt_error *err);
