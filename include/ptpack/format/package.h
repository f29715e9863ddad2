/* Who owns a file. */
#pragma once

#include "ptpack/util/json.h"

enum pt_package_kind {
    PT_PACKAGE_CONDA,
    PT_PACKAGE_PIP,
};

/* All but the kind, name and version may be NULL. A name is unique within its kind. */
struct pt_package {
    enum pt_package_kind kind;
    const char *name;
    const char *version;
    const char *build;   /* conda's build string, or the wheel's tag */
    const char *channel; /* without passwords or tokens */
    const char *subdir;  /* linux-64, noarch */
    const char *license;
    const char *origin; /* the path or URL from which pip took it, if not from an index */
    pt_strings depends; /* conda's specs, as in its record; they are not stored */
    bool editable;
};

typedef PT_VEC(struct pt_package *) pt_packages;

/* "conda" or "pip" */
const char *pt_package_kind_name(enum pt_package_kind kind);
/* A conda package or a manylinux wheel, which were built for any machine. NULL is neither. */
bool pt_package_is_published(const struct pt_package *package);
json_t *pt_package_to_json(const struct pt_package *package);
/* NULL if it lacks a known kind, a name or a version. */
struct pt_package *pt_package_from_json(struct pt_arena *arena, const json_t *json);

/* As pip compares names: in lower case, with each run of `-`, `_` and `.` as one `-`. */
const char *pt_fold_package_name(struct pt_arena *arena, const char *name);
