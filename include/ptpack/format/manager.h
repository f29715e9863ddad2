/* What made the env, and from what: all that a command to change it or make it anew needs. */
#pragma once

#include "ptpack/util/json.h"

enum pt_manager_kind {
    PT_MANAGER_UNKNOWN,
    PT_MANAGER_CONDA,
    PT_MANAGER_MAMBA,
    PT_MANAGER_MICROMAMBA,
    PT_MANAGER_PIXI,
};

/* Any part may be NULL or empty. No URL has credentials. */
struct pt_manager {
    /* Of the conda packages: the env's own, or those of a venv's base Python. */
    enum pt_manager_kind kind;
    const char *program; /* where the laptop had it */
    pt_strings channels; /* in their order of priority */
    pt_strings specs;    /* what the user asked for */

    const char *project;     /* the path of pixi's manifest, or of uv's pyproject.toml */
    const char *environment; /* pixi's name for the env */
    const char *feature;     /* one of pixi's that only this env has; NULL for the default one */

    bool uses_uv;       /* for wheels, in place of pip */
    const char *python; /* "3.12" */
};

/* "conda", "mamba", "micromamba" or "pixi"; NULL if it is unknown. */
const char *pt_manager_name(enum pt_manager_kind kind);
enum pt_manager_kind pt_manager_named(const char *name);

json_t *pt_manager_to_json(const struct pt_manager *manager);
/* What is absent or not understood is unknown, as it only serves advice. */
struct pt_manager pt_manager_from_json(struct pt_arena *arena, const json_t *json);
