/* What the parts behind pack/relink.h share. */
#pragma once

#include "ptpack/elf/edit.h"
#include "ptpack/relink/relink.h"
#include "ptpack/scan/outside.h"

/* One file's changes. Its `elf` says what will be shipped. */
struct pt_relinked {
    struct pt_file *file;
    struct pt_elf_facts before;
    struct pt_elf_edit edit;
    /* What its search path must gain. */
    const char *first_place; /* a folder of the bundle, before all others and as an RPATH */
    pt_strings places;       /* more of those, before any outside folder */
    pt_strings map_folders;  /* folders of the laptop for --map to replace, last */
    bool needs_provided;
    /* What came of it. */
    bool room_is_optional;         /* not worth a refusal if patchelf is absent */
    const char *interpreter_place; /* in the bundle, or NULL if it stays outside */
};

/* A library that travels because of --vendor or --carry-glibc. */
struct pt_taken_library {
    struct pt_file *file;
    const char *place;       /* the folder of the bundle that has it under its name */
    const char *name;        /* that it is asked for by */
    const char *laptop_path; /* in the real folder, which is its $ORIGIN */
    const char *real_path;
    const struct pt_file *needed_by;
    pt_strings inherited; /* the laptop's folders that it gets from others' RPATHs */
};

struct pt_relink {
    struct pt_env *env;
    struct pt_arena *arena;
    struct pt_relink_options options;
    PT_VEC(struct pt_relinked *) files;
    struct pt_table files_by_path;
    PT_VEC(struct pt_taken_library *) taken;
    struct pt_table taken_by_name;
    struct pt_root *glibc;
    struct pt_table link_folders; /* by a library's path; filled on first use */
    bool knows_links;
};

/* The file's changes, begun if there were none. */
struct pt_relinked *pt_relinked_get(struct pt_relink *relink, struct pt_file *file);
/* Puts these names before the libraries that the file needs. */
void pt_relinked_add_needed(struct pt_relink *relink, struct pt_file *file, pt_strings names);
/* Has the file ask for a library that it names by path under another name. */
void pt_relinked_rename_needed(struct pt_relink *relink, struct pt_file *file, const char *path,
                               const char *name);

/* Started by the kernel, not loaded by another. Some libraries have an interpreter too. */
bool pt_is_program(const struct pt_file *file);
/* Where every loader looks anyway. */
bool pt_is_system_folder(const char *folder);
/* The folders of its search path as the laptop sees them, for a file found in `origin`. */
pt_strings pt_laptop_folders(struct pt_arena *arena, const struct pt_elf_facts *facts,
                             const char *origin);
/* The root that holds the libraries taken from a folder of the laptop, or NULL. */
struct pt_root *pt_vendored_root(const struct pt_relink *relink, const char *folder);

/* Leaves out the env's own copies of provided libraries. */
void pt_plan_provided(struct pt_relink *relink);
/* Takes outside libraries, until those taken need no more; `needs` is what is left. */
bool pt_plan_outside(struct pt_relink *relink, pt_outside_needs *needs, struct pt_error *err);
/* Takes the library at `laptop_path` for a file that loads it as `name`. NULL on failure. */
struct pt_taken_library *pt_take_library(struct pt_relink *relink, const char *name,
                                         const char *laptop_path, const struct pt_file *needed_by,
                                         struct pt_error *err);
bool pt_plan_glibc(struct pt_relink *relink, const pt_outside_needs *needs, struct pt_error *err);
/* Last: settles the file's search path, paths of libraries and interpreter. */
bool pt_plan_paths(struct pt_relink *relink, struct pt_file *file, struct pt_error *err);
