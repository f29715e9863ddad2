/* The [activation] tables of a pixi env's manifest, as a script of the env. */
#pragma once

#include "project.h"

/* Adds PT_PIXI_SCRIPT_PATH and the scripts that it sources, or observes why it cannot. */
bool pt_take_pixi_activation(struct pt_project *project, struct pt_error *err);
/* Adds it for a run on this machine, where all is in its place; or warns. */
void pt_put_pixi_activation(struct pt_env *env);
