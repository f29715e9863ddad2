/* This host's search for a library, in a process that also holds files of the env. */
#pragma once

#include "ptpack/format/manifest.h"
#include "ptpack/system/system.h"

/* A file of the env, known by its needs, or one of the host, which has been read. */
struct pt_host_file {
    const char *location;             /* as it is opened */
    const char *identity;             /* the same, with symlinks resolved */
    const struct pt_object *object;   /* NULL for the host's */
    const struct pt_elf_facts *facts; /* NULL for the env's, and perhaps with a defect */
    const char *defect;               /* why the loader would stop at it, or NULL */
};

struct pt_preload {
    const char *entry;
    const char *source; /* PT_PRELOAD_ACTIVATION, _VARIABLE or _FILE */
};

/* A file within one load. */
struct pt_host_node {
    const struct pt_host_file *file;
    const struct pt_host_node *parent;  /* the file that asked for it first, or NULL */
    const struct pt_host_node *program; /* NULL if some program outside the env opens the file */
    const struct pt_link *link;         /* if its parent is the env's */
    const struct pt_preload *preload;   /* if it is one */
};

struct pt_host_search {
    struct pt_arena *arena;
    const struct pt_system *system;
    const struct pt_needs *needs;
    const struct pt_placement *placement;
    const char *tree;                   /* its real path, or NULL for a bundle */
    const struct pt_root *glibc;        /* the carried one, or NULL */
    unsigned hwcaps_level;              /* the highest glibc-hwcaps folder that is searched, or 0 */
    bool is_early_bundle;               /* its objects lack SONAMEs and RPATHs */
    pt_strings library_path;            /* locations: activation's and the shell's */
    PT_VEC(struct pt_preload) preloads; /* in the loader's order */
    struct pt_table files;              /* by location */
};

/* Under this process's LD_LIBRARY_PATH and LD_PRELOAD. */
struct pt_host_search *pt_host_search_new(const struct pt_system *system,
                                          const struct pt_manifest *manifest,
                                          const struct pt_target *host);
const struct pt_host_file *pt_host_file_of(const struct pt_host_search *search,
                                           const struct pt_object *object);
/* A file's RPATH, then those that it inherits in its load. The caller must heed a RUNPATH. */
pt_strings pt_host_rpath_folders(const struct pt_host_search *search,
                                 const struct pt_host_node *asker);

/* These give NULL if the search finds nothing. This one is for a file of the host. */
const struct pt_host_file *pt_host_search_name(struct pt_host_search *search,
                                               const struct pt_host_node *asker, const char *name);
const struct pt_host_file *pt_host_search_link(struct pt_host_search *search,
                                               const struct pt_link *link);
/* In one folder, after those of its glibc-hwcaps that the host searches. */
const struct pt_host_file *pt_host_search_folder(struct pt_host_search *search, const char *folder,
                                                 const char *name);
/* In LD_LIBRARY_PATH alone. */
const struct pt_host_file *pt_host_search_variable(struct pt_host_search *search, const char *name);
/* With a NULL program, as for any of the host's own. */
const struct pt_host_file *pt_host_search_preload(struct pt_host_search *search,
                                                  const struct pt_host_node *program,
                                                  const struct pt_preload *preload);

/* Adds the faults of the env's loads. */
void pt_host_play_loads(struct pt_host_search *search, struct pt_target *host);
