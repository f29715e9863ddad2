/* What traces of real runs add to an env's needs. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/format/trace.h"

/* A library that one of the env's programs took from outside the roots, or from an added one. */
struct pt_loaded_library {
    const char *name; /* the last component of its path */
    const char *path;
    const struct pt_elf_facts *facts; /* NULL if it is gone */
    struct pt_file *added;            /* its file, if --add brings it */
    bool is_linked;                   /* another loaded file needs it; else code opened it */
    bool by_name;                     /* the loader searched for it; else it was given the path */
    bool is_private;
    bool is_in_project;
    bool is_found_in_bundle; /* set by relinking: the same call finds it there */
};

struct pt_traces {
    PT_VEC(const struct pt_trace *) all;
    bool is_complete; /* each is of this env as it is now, and saw a whole run */
    PT_VEC(struct pt_loaded_library) libraries;
};

/*
 * After pt_scan_read(). A trace that cannot show what the env leaves unloaded gets a warning or,
 * with `must_be_complete`, fails with PT_USAGE.
 */
bool pt_traces_read(struct pt_env *env, const pt_strings *paths, bool must_be_complete,
                    struct pt_traces *traces, struct pt_error *err);
/* After pt_scan_needs(): fills in needs->traced. `variables` are --env's. */
void pt_scan_traced(struct pt_env *env, const struct pt_traces *traces, const pt_strings *variables,
                    struct pt_needs *needs);
