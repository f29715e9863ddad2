/* An unpacked tree's .ptpack/: its manifest, file list, header, trailer and state. */
#pragma once

#include "ptpack/bundle/trailer.h"
#include "ptpack/format/entry.h"
#include "ptpack/format/manifest.h"
#include "ptpack/format/state.h"

struct pt_tree {
    struct pt_arena *arena;
    const char *path; /* absolute, by the name that the user gave */
    int fd;
    struct pt_manifest manifest;
    pt_entries entries;
    struct pt_trailer trailer; /* all zeros after a plain tar -x */
};

/* Whether the folder came from a bundle or an export. */
bool pt_is_tree(const char *path);
/* Whether ptunpack made it: a plain tar -x leaves no trailer. */
bool pt_tree_has_trailer(const char *path);

/*
 * PT_DAMAGED if it is not ours, or if trailer, manifest and file list disagree. `trusted` may be
 * NULL. The manifest and entries stay in the arena after the drop. Errors name the folder.
 */
struct pt_tree *pt_tree_open(struct pt_arena *arena, const char *path, const struct pt_key *trusted,
                             struct pt_error *err);
/* Reads nothing, for callers that cannot spend the time that the file list takes. */
struct pt_tree *pt_tree_open_folder(struct pt_arena *arena, const char *path, struct pt_error *err);
/* Fills in the manifest of such a tree, without comparing it with the trailer. */
bool pt_tree_read_manifest_unverified(struct pt_tree *tree, struct pt_error *err);
/* The header of the tree at `path`, without comparing it with the manifest; NULL if unreadable. */
const struct pt_header *pt_tree_header_unverified(struct pt_arena *arena, const char *path);
/* The file list as it is stored, which a delta's is patched against. Errors name the folder. */
bool pt_tree_read_list_text(const struct pt_tree *tree, struct pt_buffer *text,
                            struct pt_error *err);
/* PT_DAMAGED unless header.json says what the manifest does, which the trailer vouches for. */
bool pt_tree_check_header(const struct pt_tree *tree, struct pt_error *err);
void pt_tree_drop(struct pt_tree **tree);

/*
 * The state as it is now; a move may change it at any time. A tree opened by plain tar has no
 * state file, and is as its header says. Errors do not name the folder.
 */
bool pt_tree_read_state(const struct pt_tree *tree, struct pt_state *state, struct pt_error *err);
/* Replaces the state file in one rename. With `flush`, it is on the disk afterwards. */
bool pt_tree_write_state(int tree, const struct pt_state *state, bool flush, struct pt_error *err);
