/* Putting one added file or symlink into the next tree, whose folders are there. */
#pragma once

#include "added.h"
#include "in_use.h"
#include "ptpack/tree/migrate.h"

enum pt_migration_outcome {
    PT_MIGRATED_AS_IT_IS,
    PT_MIGRATED_REWRITTEN,
    PT_MIGRATED_WITH_OLD_PREFIX,
    PT_MIGRATED_WITHOUT_INTERPRETER,
    PT_MIGRATED_UNFINISHED,  /* a copy, to which its writer adds nothing */
    PT_MIGRATION_UNREADABLE, /* or of a type that cannot be copied */
    PT_MIGRATION_GONE,
};

/* Fails only if the next tree cannot be written. */
bool pt_migrate_file(const struct pt_added *added, struct pt_open_files *open_files,
                     const char *path, const struct pt_successor *successor,
                     enum pt_migration_outcome *outcome, struct pt_error *err);
