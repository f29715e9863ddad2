/* Turning a plain tree into an env's first generation. */
#pragma once

#include "ptpack/tree/generations.h"
#include "ptpack/unpack/previous.h"

/* It must be a tree or an empty folder, which *is_tree tells apart. */
bool pt_conversion_check(const char *env, bool *is_tree, struct pt_error *err);
/* After the switch: makes the tree work where it lies now. Failures only warn. */
void pt_conversion_finish(const struct pt_generations *generations,
                          const struct pt_generation *converted,
                          const struct pt_previous *previous);
