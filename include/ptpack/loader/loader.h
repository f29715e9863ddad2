/*
 * A model of glibc's loader: the one place that says where a library comes from. It plays through
 * every load that a set of files can start on a system, and notes what each file takes from where.
 */
#pragma once

#include "ptpack/format/needs.h"
#include "ptpack/format/policy.h"
#include "ptpack/loader/files.h"
#include "ptpack/system/system.h"

struct pt_loader_input {
    const struct pt_file_set *files;
    const struct pt_system *system;
    pt_strings activation_path;     /* the locations that activation puts in LD_LIBRARY_PATH */
    pt_strings preloads;            /* the locations and bare names that it puts in LD_PRELOAD */
    const char *library_path;       /* the calling shell's LD_LIBRARY_PATH, or NULL */
    const struct pt_policy *policy; /* may be NULL */
    /*
     * As a last resort, an outside library finds what lies beside it. No loader does that, but a
     * job script's LD_LIBRARY_PATH does, so it tells what has to travel.
     */
    bool tries_own_folder;
};

struct pt_loader;

/* Its answers live in `arena`, and outlast it. NULL if a file cannot be read. */
struct pt_loader *pt_loader_run(struct pt_arena *arena, const struct pt_loader_input *input,
                                struct pt_error *err);
void pt_loader_drop(struct pt_loader **loader);

/* One for each file to be judged, in the order of their paths. */
pt_objects pt_loader_objects(const struct pt_loader *loader);

/* A library that a file needs, and that the set does not supply. */
struct pt_outside_need {
    const char *name; /* as in DT_NEEDED */
    const char *path; /* the system's copy, or NULL if it has none either */
    bool is_private;  /* that copy did not come with the system: ~/mpich/lib, /opt/OpenBLAS */
    bool is_vital;    /* its absence on a target would be an error */
};

typedef PT_VEC(struct pt_outside_need) pt_outside_needs;

/* Those of a file of the set, or of an outside library that some load held; glibc's too. */
pt_outside_needs pt_loader_outside_needs(const struct pt_loader *loader, const char *location);
/* Plays a dlopen of the system's file at `path`. False if no library that it could load is there.
 */
bool pt_loader_open_outside(struct pt_loader *loader, const char *path);

/* Plays a dlopen of a name by the env's Python. Gives the location that it loads, or NULL. */
const char *pt_loader_open_by_name(struct pt_loader *loader, const char *name);
