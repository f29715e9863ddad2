/* A system in a folder as a target. Its kernel, CPU and GPUs stay unknown. */
#pragma once

#include "ptpack/format/needs.h"
#include "ptpack/format/target.h"
#include "ptpack/system/system.h"

/* `folder`, as the user typed it, gives the label. `needs` is as for pt_probe_host(). */
struct pt_target *pt_probe_root(const struct pt_system *system, const char *folder,
                                const struct pt_needs *needs);
