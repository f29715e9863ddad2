/* This host as a target. It reads files and runs nothing. */
#pragma once

#include "ptpack/model/needs.h"
#include "ptpack/model/target.h"

/* With needs it reads only what they could ask about; with NULL, all that a profile holds. */
struct pt_target *pt_probe_host(struct pt_arena *arena, const struct pt_needs *needs);
