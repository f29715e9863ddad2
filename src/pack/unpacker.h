/* The ptunpack that travels with a bundle. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/format/manifest.h"

/* Whether nothing is at `path`, or only a ptunpack that an earlier pack may have left. */
bool pt_unpacker_may_replace(const char *path);
/* The env's or, if it has no ELF file, the target's. NULL, which all below take, if neither says.
 */
const char *pt_unpacker_arch(const struct pt_manifest *manifest);
/* Fails if there is none for `arch`, as a .run file cannot do without. */
bool pt_unpacker_require(struct pt_arena *arena, const char *arch, struct pt_error *err);
/*
 * Adds, at .ptpack/ptunpack, the first that is for `arch`: $PTPACK_UNPACKER, the one beside this
 * program, or the one installed for that architecture. If none is, the env is left with none.
 */
bool pt_unpacker_add(struct pt_env *env, const char *arch, struct pt_error *err);

/* The rest are for after that. */
void pt_unpacker_warn_if_unfit(const struct pt_env *env, const char *arch);
bool pt_unpacker_copy(const struct pt_env *env, int out, struct pt_error *err);
/* Copies it to `path`, beside the bundle. `to_take` is the file for the cluster, or NULL. */
bool pt_unpacker_put_beside(const struct pt_env *env, const char *arch, const char *path,
                            bool force, const char **to_take, struct pt_error *err);
