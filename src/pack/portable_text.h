/* Text that finds the tree from its own file's place, to be packed in place of the laptop's path.
 */
#pragma once

#include "ptpack/env/env.h"

/* A record, and the bytes that it is to be packed as. */
struct pt_respelling {
    struct pt_record record;
    const char *packed;
};

typedef PT_VEC(struct pt_respelling) pt_respellings;

/* The paths of files that could not be made to find the tree. */
struct pt_unportable {
    pt_strings bound;     /* they keep the laptop's path in a place that matters */
    pt_strings searching; /* their interpreter is the first in PATH */
};

/* Shell commands that set $_ptpack_top to the top of the tree, for the script at `path`. */
const char *pt_shell_finding_top(struct pt_arena *arena, const char *path);
/* Whether the file may gain from pt_respell_portably(). */
bool pt_may_be_portable(const struct pt_file *file);
/*
 * Sets `packed` where it can. It also appends new records, which relocation turns back into the
 * bytes that the file has now.
 */
void pt_respell_portably(const struct pt_env *env, const struct pt_file *file, const char *text,
                         pt_respellings *respellings, struct pt_unportable *unportable);
