/* Paths into a project that work on the laptop, and will lead nowhere on the cluster. */
#pragma once

#include "project.h"

/* `modules` are the real paths of the Python files that git ignores in its packages. */
void pt_project_observe_losses(struct pt_project *project, const pt_strings *modules);
