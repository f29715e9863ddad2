/* Files that came into a tree after it was unpacked, and how they must change in another tree. */
#pragma once

#include "ptpack/relocate/matcher.h"
#include "ptpack/relocate/search.h"
#include "ptpack/tree/changes.h"
#include "ptpack/util/table.h"

/* The paths that pip or conda recorded for one package, with the record itself. */
typedef PT_VEC(pt_strings) pt_added_packages;

struct pt_added {
    const struct pt_tree *tree;
    const char *prefix;        /* what it is relocated for */
    struct pt_matcher matcher; /* the names by which they may know the tree */
    pt_added_packages packages;
    struct pt_table installed_by_conda;
};

/* In the tree's arena. */
bool pt_added_read(const struct pt_tree *tree, const pt_tree_changes *changes,
                   struct pt_added *added, struct pt_error *err);
/* Takes note of the package, if the added file at `path` is the record of one. */
void pt_added_read_package(struct pt_added *added, const char *path);
/* The records that move a searched file, which no list describes, to `prefix`. */
bool pt_added_plan_records(struct pt_arena *arena, const struct pt_added *added,
                           const struct pt_file_search *search, const char *path,
                           const char *prefix, pt_records *records, struct pt_error *err);
/*
 * Describes the open file by an entry whose records, if it has any, move it to `prefix`.
 * *keeps_old_prefix says whether the tree's path stays somewhere in it. Threads may call it at
 * once.
 */
bool pt_added_plan_file(struct pt_arena *arena, const struct pt_added *added, const char *path,
                        int fd, const char *prefix, struct pt_entry *entry, bool *keeps_old_prefix,
                        struct pt_error *err);
/* The target that the symlink needs in the tree at `prefix`; NULL if it cannot be read. */
const char *pt_added_link_target(struct pt_arena *arena, const struct pt_added *added,
                                 const char *path, const char *prefix);
/* Whether the tree `other`, relocated for `prefix`, has the file, as it is or as migrated there. */
bool pt_added_has_copy(const struct pt_added *added, const char *path, int other,
                       const char *prefix);
