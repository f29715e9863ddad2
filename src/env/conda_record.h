/* conda-meta/NAME-VERSION-BUILD.json, as conda, mamba and micromamba write it. */
#pragma once

#include "ptpack/env/env.h"
#include "ptpack/util/pool.h"

enum pt_listed_type {
    PT_LISTED_UNKNOWN, /* old records only name their files */
    PT_LISTED_FILE,
    PT_LISTED_SYMLINK,
};

struct pt_listed_file {
    const char *path;
    enum pt_listed_type type;
    bool has_claim;
    struct pt_claim claim;
};

struct pt_conda_record {
    const char *path; /* in its env */
    struct pt_package package;
    pt_strings depends; /* names alone */
    PT_VEC(struct pt_listed_file) files;
    const char *clean_text; /* the record without credentials; NULL if it had none */
};

typedef PT_VEC(struct pt_conda_record) pt_conda_records;

bool pt_conda_record_parse(struct pt_arena *arena, const char *text, struct pt_conda_record *record,
                           struct pt_error *err);
/*
 * Starts to read all those of the env at `prefix`, in order of their names. They are there once
 * the loop is finished.
 */
struct pt_loop *pt_conda_records_start(struct pt_arena *arena, const char *prefix,
                                       pt_conda_records *records, struct pt_error *err);
