/* The format's version, fixed names and limits. doc/ptpack.5 describes them. */
#pragma once

#include "ptpack/util/memory.h"

#define PT_FORMAT_VERSION 1
/* It only adds kinds of record, and only a bundle that has those says so, in its header. */
#define PT_NEWEST_FORMAT 2

#define PT_META_FOLDER ".ptpack"
#define PT_HEADER_PATH ".ptpack/header.json"
#define PT_LIST_PATH ".ptpack/files.jsonl"
#define PT_MANIFEST_PATH ".ptpack/manifest.json"
#define PT_TRAILER_PATH ".ptpack/trailer"
#define PT_STATE_PATH ".ptpack/state.json"
#define PT_UNPACKER_PATH ".ptpack/ptunpack"
#define PT_ROOTS_FOLDER ".ptpack/roots"
/* How the folders start in which -f keeps a user's files, where they cannot lie beside the tree. */
#define PT_KEPT_FOLDER "ptunpack.kept"

#define PT_FRAME_LIMIT (64 * PT_MIB)
#define PT_HEADER_LIMIT PT_MIB
#define PT_MANIFEST_LIMIT (60 * PT_MIB) /* it must fit in one frame */
#define PT_LIST_LIMIT (1024 * PT_MIB)
#define PT_ENTRY_LIMIT 4000000
