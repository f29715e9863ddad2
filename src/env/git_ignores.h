/* What git ignores in a project. Git is asked: we read no pattern ourselves. */
#pragma once

#include "ptpack/util/table.h"
#include "ptpack/util/text.h"

struct pt_git_ignores {
    struct pt_arena *arena;
    const char *top;  /* the project's real path */
    pt_strings asked; /* the folders that git has answered for */
    pt_strings paths; /* absolute; a folder stands for all that it holds */
    struct pt_table by_path;
};

/* Call it for each folder before reading it, as it may be a repository of its own. */
bool pt_git_ignores_enter(struct pt_git_ignores *ignores, const char *folder, struct pt_error *err);
/* Whether git named this very path. Threads may call it at once. */
bool pt_git_names(const struct pt_git_ignores *ignores, const char *path);
/* Whether it named the path, or a folder above it. */
bool pt_git_ignores(const struct pt_git_ignores *ignores, const char *path);
