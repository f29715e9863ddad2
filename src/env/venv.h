/* A venv, as venv, virtualenv or uv made it, and where its base Python is. */
#pragma once

#include "ptpack/env/env.h"

struct pt_base_python {
    const char *prefix;  /* with symlinks resolved */
    const char *program; /* the interpreter's own file, below the prefix */
    const char *stdlib;  /* the last name of its standard library's folder: "python3.12" */
    const char *home;    /* its bin folder, as pyvenv.cfg spells it; may be NULL */
};

bool pt_venv_sees_base_packages(struct pt_arena *arena, const char *venv);
/* Follows a venv of a venv to its end. Fails, saying what to do, if the base is gone. */
bool pt_venv_find_base(struct pt_arena *arena, const char *venv, struct pt_base_python *base,
                       struct pt_error *err);
/* Points pyvenv.cfg and bin/python at the base's interpreter, which the env now holds. */
void pt_venv_rebase(struct pt_env *env, const struct pt_root *base, struct pt_file *program);
