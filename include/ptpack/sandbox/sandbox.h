/* A stand-in for a cluster's node, made with bubblewrap. */
#pragma once

#include "ptpack/format/root.h"
#include "ptpack/system/system.h"

/* Where the command sees the env. */
#define PT_SANDBOX_PREFIX "/try/env"

struct pt_sandbox_options {
    const struct pt_system *system; /* one at "/" is the laptop's */
    const pt_roots *roots;          /* the bundle's, whose old places are hidden */
    pt_strings inputs;              /* as typed */
    const char *scratch;            /* an empty folder, which the caller removes */
};

struct pt_sandbox;

/* Fails unless a shell starts in it. */
struct pt_sandbox *pt_sandbox_new(struct pt_arena *arena, const struct pt_sandbox_options *options,
                                  struct pt_error *err);
/* The path at which to unpack the bundle, relocated for PT_SANDBOX_PREFIX. */
const char *pt_sandbox_tree(const struct pt_sandbox *sandbox);
/*
 * Runs the command in the activated env and, if it fails, says what it missed. The signals that it
 * passes on stay blocked, so that none cuts the caller's cleanup short.
 */
bool pt_sandbox_run(const struct pt_sandbox *sandbox, char *const *command, bool no_hooks,
                    int *wait_status, struct pt_error *err);
