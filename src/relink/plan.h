/* What the parts behind relink.h share. */
#pragma once

#include "ptpack/elf/edit.h"
#include "ptpack/relink/relink.h"
#include "ptpack/scan/scan.h"

/* One file's changes. */
struct pt_relinked {
    struct pt_file *file;
    struct pt_elf_facts *facts; /* its elf_as_shipped, for editing */
    struct pt_elf_edit edit;
    /* What its search path must gain. */
    const char *first_place; /* a folder of the bundle, before all others and as an RPATH */
    pt_strings places;       /* more of those, before any outside folder */
    pt_strings map_folders;  /* folders of the laptop for --map to replace, last */
    bool needs_provided;
    /* What came of it. */
    bool names_prefix;        /* its search path has folders of the bundle by their full paths */
    bool padding_is_optional; /* not worth a refusal if patchelf is absent */
    const char *interpreter_place; /* in the bundle, or NULL if it stays outside */
};

/* A library that travels because of --vendor or --carry-glibc. */
struct pt_vendored_library {
    const char *name;        /* that it is asked for by */
    const char *folder;      /* on the laptop, without symlinks: its $ORIGIN */
    const char *laptop_path; /* in that folder */
    const char *real_path;
    const char *needed_by;
    bool is_opened_by_name;
    bool is_from_glibc_root; /* a system library of --carry-glibc's ROOT */
    /* From pt_put_libraries() on: */
    struct pt_file *file;
    const char *place; /* the folder of the bundle that has it under its name */
};

struct pt_relink {
    struct pt_env *env;
    struct pt_arena *arena;
    const struct pt_system *laptop; /* its overlay is the ROOT of --carry-glibc=ROOT */
    struct pt_relink_options options;
    PT_VEC(struct pt_relinked *) files;
    struct pt_table files_by_path;
    PT_VEC(struct pt_vendored_library *) vendored;
    struct pt_table vendored_by_name;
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

/* The root that holds the libraries taken from a folder of the laptop, or NULL. */
struct pt_root *pt_vendored_root(const struct pt_relink *relink, const char *folder);

/* Leaves out the env's own copies of provided libraries. */
void pt_plan_provided(struct pt_relink *relink);
/* Decides on each outside library, and on those that the travelling ones need in turn. */
bool pt_plan_outside(struct pt_relink *relink, struct pt_loader *loader, struct pt_error *err);
/* Lists the library at `laptop_path` as travelling under `name`, once. NULL on failure. */
struct pt_vendored_library *pt_vendor_library(struct pt_relink *relink, const char *name,
                                              const char *laptop_path, const char *needed_by,
                                              struct pt_error *err);
/* Adds the listed libraries to the env. */
bool pt_put_libraries(struct pt_relink *relink, struct pt_error *err);
/* Has a dlopen of the travelling library's bare name find it. */
void pt_plan_open_by_name(struct pt_relink *relink, const struct pt_vendored_library *library);
/* The same for the libraries of added roots that a traced run opened by name. */
void pt_plan_added_by_name(struct pt_relink *relink);
/* First: with --carry-glibc=ROOT, lays that system over the laptop's. */
bool pt_choose_glibc_source(struct pt_relink *relink, struct pt_error *err);
bool pt_plan_glibc(struct pt_relink *relink, const struct pt_loader *loader, struct pt_error *err);
/* Last: decides the file's search path, its paths of libraries and its interpreter. */
bool pt_plan_paths(struct pt_relink *relink, struct pt_file *file, struct pt_error *err);
