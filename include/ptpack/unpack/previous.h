/* The tree that an update succeeds. It is only read. */
#pragma once

#include "ptpack/tree/migrate.h"

struct pt_previous {
    struct pt_tree *tree;
    struct pt_state state;
    pt_strings others;      /* after a rollback, one of these trees may be a delta's base instead */
    bool passes_on_sharing; /* it was shared, and --share is not given again */
    /* Filled in by the unpacking: */
    struct pt_table intact; /* the paths whose hashes were checked */
    size_t linked;
    struct pt_migration_result migrated;
};
