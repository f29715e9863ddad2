/* Making a generation the current one. */
#pragma once

#include "ptpack/bundle/tree.h"
#include "ptpack/tree/generations.h"

/* Takes the env's lock, and finishes or clears a switch that was killed. */
struct pt_lock *pt_switch_begin(struct pt_generations *generations, struct pt_error *err);
/*
 * A plain tree at ENV becomes the generation `converted`; with 0, ENV may be an empty folder.
 * Fails if ENV is no longer as `generations` has it.
 */
bool pt_switch_to(const struct pt_generations *generations, unsigned number, unsigned converted,
                  struct pt_error *err);
/* Relocates a generation for its own path, unless it is so already. */
bool pt_relocate_generation(const struct pt_tree *tree, struct pt_error *err);
