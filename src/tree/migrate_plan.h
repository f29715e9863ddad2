/* Which of a tree's added files can go into the next tree. Planning changes nothing on the disk. */
#pragma once

#include "added.h"
#include "ptpack/tree/migrate.h"

enum pt_fate {
    PT_FATE_NONE, /* it is ours, or the next tree has the same */
    PT_FATE_COMES,
    PT_FATE_EDITED,
    PT_FATE_CLASHES,
    PT_FATE_PACKAGE_CLASHES,
    PT_FATE_OTHER_PYTHON,
    PT_FATE_UNREADABLE,
};

/* One for each change, in the tree's arena. */
enum pt_fate *pt_plan_migration(const struct pt_added *added, const pt_tree_changes *changes,
                                const struct pt_successor *successor);
