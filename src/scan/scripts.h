#pragma once

#include "ptpack/env/env.h"

/* Notes the programs outside the roots that the shebangs of the env's commands name. */
bool pt_scan_shebangs(const struct pt_env *env, struct pt_needs *needs, struct pt_error *err);
