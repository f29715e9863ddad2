/* The format's version, fixed names and limits. doc/ptpack.5 describes them. */
#pragma once

#include "ptpack/util/memory.h"

#define PT_FORMAT_VERSION 1
/* Format 2 only adds kinds of record, and only a bundle that has those says so, in its header. */
/* A delta whose file list and changed files are patches. */
#define PT_PATCHED_FORMAT 3
#define PT_NEWEST_FORMAT 3

#define PT_META_FOLDER ".ptpack"
#define PT_HEADER_PATH ".ptpack/header.json"
#define PT_LIST_PATH ".ptpack/files.jsonl"
#define PT_LIST_PATCH_PATH ".ptpack/files.jsonl.patch"
#define PT_PATCH_TABLE_PATH ".ptpack/patches.jsonl"
#define PT_PATCHES_PATH ".ptpack/patches"
#define PT_MANIFEST_PATH ".ptpack/manifest.json"
#define PT_TRAILER_PATH ".ptpack/trailer"
#define PT_STATE_PATH ".ptpack/state.json"
#define PT_CHECKLIST_PATH ".ptpack/sample" /* the files that a spot check looks at */
#define PT_MOVE_LOCK_PATH ".ptpack/lock"
#define PT_UNPACKER_PATH ".ptpack/ptunpack"
#define PT_ROOTS_FOLDER ".ptpack/roots"
#define PT_GLIBC_FOLDER PT_ROOTS_FOLDER "/glibc"
/* How the folders start in which -f keeps a user's files, where they cannot lie beside the tree. */
#define PT_KEPT_FOLDER "ptunpack.kept"

#define PT_FRAME_LIMIT (64 * PT_MIB)
#define PT_HEADER_LIMIT PT_MIB
#define PT_MANIFEST_LIMIT (60 * PT_MIB) /* it must fit in one frame */
#define PT_LIST_LIMIT (1024 * PT_MIB)
#define PT_PATCHED_LIMIT (1536 * PT_MIB) /* of a patched file; zstd looks back 2 GiB at most */
#define PT_ENTRY_LIMIT 4000000
