/* Putting one added file or symlink into the next tree, whose folders are there. */
#pragma once

#include "added.h"
#include "in_use.h"
#include "ptpack/tree/carry.h"

enum pt_carry_outcome {
    PT_CARRIED_AS_IT_IS,
    PT_CARRIED_REWRITTEN,
    PT_CARRIED_WITH_OLD_PREFIX,
    PT_CARRIED_WITHOUT_INTERPRETER,
    PT_CARRIED_UNFINISHED, /* a copy, to which its writer adds nothing */
    PT_CARRY_UNREADABLE,   /* or of a type that cannot be copied */
    PT_CARRY_GONE,
};

/* Fails only if the next tree cannot be written. */
bool pt_carry_file(const struct pt_added *added, struct pt_open_files *open_files, const char *path,
                   const struct pt_successor *successor, enum pt_carry_outcome *outcome,
                   struct pt_error *err);
