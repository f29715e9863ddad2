/* Noticing that a cached tree was purged, in less time than its file list takes to read. */
#pragma once

#include <stdint.h>

#include "ptpack/util/memory.h"
#include "ptpack/util/sha256.h"

/*
 * Checks that the tree came from the manifest with that hash and lacks no entry but bytecode, and
 * leaves in it a checklist of some of its paths.
 */
bool pt_spot_check_prepare(const char *path, const struct pt_digest *manifest_sha256,
                           struct pt_error *err);
/* Whether the tree is this user's, has a checklist, and has every path on it. */
bool pt_spot_check_passes(int tree);

/* The checklist's times also say when the tree was last started. Without one, that is 0. */
void pt_spot_check_note_start(int tree);
int64_t pt_spot_check_last_start(const char *path);
/* In between, the check fails, which sends `run` to the cache's lock. The caller has that. */
void pt_spot_check_suspend(int tree);
void pt_spot_check_resume(int tree);
