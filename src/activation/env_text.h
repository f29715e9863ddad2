/* The small files of an env that activation reads. */
#pragma once

#include "ptpack/env/env.h"

struct pt_env_text {
    struct pt_file *file; /* NULL if there is none */
    const char *text;
};

/* Follows symlinks, also out of the roots. */
bool pt_env_read_text(const struct pt_env *env, const char *path, struct pt_env_text *result,
                      struct pt_error *err);
