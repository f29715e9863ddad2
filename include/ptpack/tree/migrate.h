/* Bringing what was added to a tree along into the tree that succeeds it. */
#pragma once

#include "ptpack/bundle/tree.h"
#include "ptpack/util/table.h"

struct pt_successor {
    int tree; /* filled and relocated, and seen by nobody yet */
    const pt_entries *entries;
    const char *prefix;
};

struct pt_migration_result {
    pt_strings holders; /* the bundle's folders that added files lie in */
    /* The others are without folders and bytecode. */
    pt_strings files;
    pt_strings with_old_prefix;      /* those of them in which it cannot be rewritten */
    pt_strings without_interpreter;  /* scripts whose interpreter the successor lacks */
    pt_strings unfinished;           /* those that were copied while a process was writing them */
    pt_strings no_longer_executable; /* packed files that had been given the right */
    /* These stay behind: */
    pt_strings edited;
    pt_strings clashing;
    pt_strings of_clashing_packages;
    pt_strings for_other_python;
    pt_strings unreadable;
};

/* Whether two trees may have one inode at this path: not where files are written in place. */
bool pt_may_share_inode(const char *path);
/* Only reads `tree`, in whose arena the result is. The paths in `intact` are not hashed again. */
bool pt_migrate_added(const struct pt_tree *tree, const struct pt_table *intact,
                      const struct pt_successor *successor, struct pt_migration_result *migrated,
                      struct pt_error *err);
/* `old` is where the tree that they came from lies now. */
void pt_report_migrated(const struct pt_migration_result *migrated, const char *old);
