/*
 * A private folder beside a destination, in which to build what one rename then publishes.
 * Dropping it removes what is left in it; if the process is killed, the next stage for that
 * destination does. Signals are deferred while one exists.
 */
#pragma once

#include "ptpack/util/error.h"

struct pt_stage;

/* The destination's parent must exist. */
struct pt_stage *pt_stage_begin(const char *destination, struct pt_error *err);
/* The folder's path, valid until the stage is dropped. */
const char *pt_stage_path(const struct pt_stage *stage);
void pt_stage_drop(struct pt_stage **stage);
/* Whether a folder of this name is some run's stage. */
bool pt_is_stage_name(const char *name);
/* Removes the stages that dead runs left for a destination. pt_stage_begin() does so too. */
void pt_stage_sweep(const char *destination);
/* The same, showing each to `recover` first. */
typedef void pt_stage_recover_fn(void *context, const char *stage);
void pt_stage_sweep_with(const char *destination, pt_stage_recover_fn *recover, void *context);
