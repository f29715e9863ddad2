/* The root that --project brings. */
#pragma once

#include "filter.h"
#include "git_ignores.h"

struct pt_project {
    struct pt_env *env;
    struct pt_filters *filters;
    struct pt_root *root; /* NULL if no project is being taken */
    struct pt_git_ignores ignores;
    pt_strings needed; /* what travels though git ignores it, from the top of the project */
};

/* Makes `folder`, unless that is NULL, a root with no files yet. */
bool pt_project_begin(struct pt_project *project, const char *folder, struct pt_error *err);
/* Takes all that git does not ignore. */
bool pt_project_walk(struct pt_project *project, struct pt_error *err);
/* The place of a path on the laptop, or NULL unless it is a part of the project. */
const char *pt_project_place(const struct pt_project *project, const char *path);
/* Takes what is at a real path though git ignores it, unless an --exclude matches it. */
bool pt_project_take_ignored(struct pt_project *project, const char *path, struct pt_error *err);
