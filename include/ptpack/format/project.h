/*
 * The root that --project brings. Readers refuse a kind of root that they do not know, so it is an
 * editable tree, told from the others by its place.
 */
#pragma once

#include "ptpack/format/root.h"

#define PT_PROJECT_PLACE "project"

/* NULL if there is none. */
struct pt_root *pt_project_root(const pt_roots *roots);
/* What a person calls the root: its kind's name, or "project". */
const char *pt_root_title(const struct pt_root *root);
