/* Where a path that a trace names lies: in the bundle, in the user's project, or elsewhere. */
#pragma once

#include "ptpack/scan/traced.h"

struct pt_traced_files {
    struct pt_env *env;
    struct pt_table by_source; /* the env's files */
    struct pt_table written;   /* by real path */
};

struct pt_traced_files pt_traced_files_of(struct pt_env *env, const struct pt_traces *traces);
/* The file that travels for it, or NULL. */
struct pt_file *pt_traced_file(const struct pt_traced_files *files, const char *path,
                               const char *real);
/* Whether it lies in no root, nor in the env that was traced, which may be another. */
bool pt_traced_is_outside(const struct pt_traced_files *files, const struct pt_trace *trace,
                          const char *path, const char *real);
/* Whether it lies below the folder where the run started, unless that is home or above it. */
bool pt_traced_is_in_project(const struct pt_trace *trace, const char *real);
/* The real path of the home folder, or NULL. */
const char *pt_real_home(struct pt_arena *arena);
