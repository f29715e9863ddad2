#pragma once

#include "ptpack/format/needs.h"

/* All that judging these needs could ask of a host. */
struct pt_questions {
    pt_strings libraries; /* SONAMEs */
    pt_strings copies;    /* the laptop's paths at which a file's search tries a library */
    pt_strings programs;  /* bare names, and absolute paths of any kind of file */
};

struct pt_questions pt_needs_questions(struct pt_arena *arena, const struct pt_needs *needs);
