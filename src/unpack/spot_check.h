/* Noticing that a cached tree was purged, in less time than its file list takes to read. */
#pragma once

#include "ptpack/util/memory.h"
#include "ptpack/util/sha256.h"

/*
 * Checks that the tree came from the manifest with that hash and lacks no entry but bytecode, and
 * leaves in it a checklist of some of its paths.
 */
bool pt_spot_check_prepare(const char *path, const struct pt_digest *manifest_sha256,
                           struct pt_error *err);
/* Whether the tree is this user's, has a checklist, and has every path on it. */
bool pt_spot_check_passes(const char *path);
