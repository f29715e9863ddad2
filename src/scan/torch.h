/* What the env's PyTorch says of itself. */
#pragma once

#include "ptpack/env/env.h"

/* The versions in the text of torch/version.py. */
struct pt_torch pt_torch_parse(struct pt_arena *arena, const char *text);
/* All zeros if the env has none. */
bool pt_scan_torch(const struct pt_env *env, struct pt_torch *torch, struct pt_error *err);
