/* A bundle is a set of roots, each a place on the laptop with a place in the bundle. */
#pragma once

#include "ptpack/util/json.h"

enum pt_root_kind {
    PT_ROOT_ENV,
    PT_ROOT_BASE_PYTHON,
    PT_ROOT_EDITABLE,
    PT_ROOT_ADDED,
    PT_ROOT_VENDORED,
    PT_ROOT_GLIBC,
};

struct pt_root {
    enum pt_root_kind kind;
    const char *source; /* absolute, with symlinks resolved */
    const char *place;  /* relative to the top of the bundle; "" for the env */
    /* The names under which files may know it. None for a shared folder such as /usr. */
    pt_strings old_prefixes;
    uint64_t size; /* of its files; counted when the bundle is written */
};

/* The env comes first. */
typedef PT_VEC(struct pt_root *) pt_roots;

const char *pt_root_kind_name(enum pt_root_kind kind);
json_t *pt_root_to_json(const struct pt_root *root);
/* NULL if it lacks a known kind, a source or a place. */
struct pt_root *pt_root_from_json(struct pt_arena *arena, const json_t *json);
