/* Reads an env's files, resolves what it can inside the roots, and leaves needs. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/loader/loader.h"

/* Reads the facts of each ELF file that lacks them, on all cores, and sets env->arch. */
bool pt_scan_read(struct pt_env *env, struct pt_error *err);
/* Whether the file is ELF, and one that the env's loader could be asked to load. */
bool pt_scan_is_loadable(const struct pt_env *env, const struct pt_file *file);

enum pt_scan_view {
    PT_VIEW_ON_DISK,    /* to learn what has to travel */
    PT_VIEW_AS_SHIPPED, /* to judge */
};

/*
 * Runs the loader model on the env's files, after pt_scan_read(). `empty_places` gets those where
 * it looked in vain. That and `policy` may be NULL.
 */
struct pt_loader *pt_scan_loads(const struct pt_env *env, enum pt_scan_view view,
                                const struct pt_system *laptop, const struct pt_policy *policy,
                                pt_strings *empty_places, struct pt_error *err);

/* Those of the files as they will be shipped. */
bool pt_scan_needs(struct pt_env *env, const struct pt_system *laptop,
                   const struct pt_policy *policy, struct pt_needs *needs, struct pt_error *err);
