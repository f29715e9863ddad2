/* What an env takes from outside: raw facts, never verdicts, so later rules can judge old bundles.
 */
#pragma once

#include "ptpack/format/elf_gates.h"
#include "ptpack/format/finding.h"
#include "ptpack/format/gpu.h"
#include "ptpack/format/observation.h"

/* Where a versioned symbol stands, once the env's own files have been searched for it. */
enum pt_binding {
    PT_BINDING_OPEN,       /* none of them defines it */
    PT_BINDING_WEAK,       /* nor here, but the reference is weak */
    PT_BINDING_INTERPOSED, /* one does, ahead of the library that the reference names */
    PT_BINDING_LATER,      /* one does, after that library */
    PT_BINDING_COUNT,
};

/* A version that a file asks of a library. */
struct pt_wanted {
    const char *name;
    bool is_weak;
    bool is_absent; /* from the provider, or else from the laptop's copy */
    /* Without those that a provider in the env defines. */
    pt_strings symbols[PT_BINDING_COUNT];
};

/* The step of the loader's search that found a library. */
enum pt_search {
    PT_SEARCH_DEFAULT, /* the host's own, or nowhere */
    PT_SEARCH_PATH,    /* the name has a slash, or is the carried glibc's */
    PT_SEARCH_RPATH,
    PT_SEARCH_RUNPATH,
    PT_SEARCH_VARIABLE, /* activation's LD_LIBRARY_PATH, or the laptop's */
};

/* Why a search gave nothing that can be loaded. */
enum pt_obstacle {
    PT_OBSTACLE_NONE,
    PT_OBSTACLE_NOT_LIBRARY, /* it ended at a text file, a folder or a program */
    PT_OBSTACLE_OTHER_ARCH,  /* it passed over a namesake for another architecture */
    PT_OBSTACLE_UNLINKED,    /* versions are asked of a library that nothing loads */
};

/* A library that a file needs, as one load resolves it. Other loads may give further links. */
struct pt_link {
    const char *name;
    const struct pt_object *provider; /* NULL if the target must supply it */
    enum pt_search search;
    enum pt_obstacle obstacle;
    const char *namesake;       /* the obstacle, or a copy in the env that is off the search path */
    const char *shell_folder;   /* the place where the laptop shell's LD_LIBRARY_PATH finds that */
    const char *laptop_path;    /* the copy outside the roots that the laptop takes, or NULL */
    const char *laptop_glibc;   /* the glibc that this copy needs, with its own libraries */
    pt_strings outside_folders; /* those of RPATH and RUNPATH that come before any provider */
    /* If only some hosts search the provider's folder: its hwcaps level, $PLATFORM or $LIB. */
    const char *variant;
    const char *lib;       /* if only loads with one meaning of $LIB make this link: that meaning */
    bool lacks_plain_copy; /* in some load, the search finds only variants */
    bool is_private;       /* the laptop's copy lies in no system folder */
    bool is_dlopened;      /* in a load by the env's Python, or by an unknown program */
    PT_VEC(struct pt_wanted) versions;
    /* These two are of a tree that has changed since it was unpacked, and are never stored. */
    bool is_new;               /* the laptop never resolved it */
    const char *lost_provider; /* the file that supplied it in the bundle, or NULL */
};

/* An unversioned reference that the laptop meets from outside the roots. */
struct pt_loose_symbol {
    const char *name;
    const char *library;
    const char *since; /* the oldest version under which the laptop's copy defines it, or NULL */
    bool is_undated;   /* the laptop's copy is for another architecture, so `since` is NULL */
};

/* What starts a load, from the least to the most certain to happen. */
enum pt_role {
    PT_ROLE_LIBRARY,
    PT_ROLE_PROGRAM,
    PT_ROLE_EXTENSION,
    PT_ROLE_PYTHON,
};

/* Strong unversioned references that nothing in a load defines. */
struct pt_undefined {
    pt_strings symbols;    /* the first few */
    uint64_t count;        /* of all */
    enum pt_role load;     /* the most certain of the loads that leave one open */
    const char *unread;    /* a library of that load that could not be read, or NULL */
    const char *lender;    /* a file outside the load that defines them, or NULL */
    const char *other_abi; /* a file that defines one for the other C++ string ABI, or NULL */
};

/* The SONAMEs that a load takes from the target, in the order of symbol lookup. */
typedef PT_VEC(pt_strings) pt_scopes;

/* A program or library of the env. */
struct pt_object {
    const char *path;
    const struct pt_package *package; /* may be NULL */
    enum pt_role role;
    enum pt_role load;              /* the most certain of those that hold it */
    const struct pt_object *parent; /* the first file seen to link to it, or NULL */
    const char *defect;
    const char *other_arch;  /* NULL if it is the env's */
    const char *interpreter; /* NULL if there is none, or if it travels in the bundle */
    const char *minimum_kernel;
    struct pt_elf_gates gates;
    bool is_static;
    bool is_built_here; /* no conda package, manylinux wheel or base Python owns it */

    bool is_from_system; /* it was taken from the laptop's system folders */
    bool is_dlopened;
    bool binds_now;
    bool skips_default_folders;
    bool lacks_version_table;
    /* What it offers to the host's libraries in its process. Early bundles have none of these. */
    const char *soname;
    pt_strings versions;
    pt_strings rpath; /* the locations that the files loaded for it inherit */
    PT_VEC(struct pt_link) links;
    pt_scopes scopes;
    PT_VEC(struct pt_loose_symbol) loose_symbols;
    struct pt_undefined undefined;
};

typedef PT_VEC(struct pt_object *) pt_objects;

/* The scripts of one package whose shebang names one program outside the roots. */
struct pt_shebang {
    const char *program; /* a path, or the bare name given to `env` */
    const char *file;    /* the first of them */
    const struct pt_package *package;
    uint64_t count;
    bool is_missing_on_laptop; /* told only of a path */
};

/* The glibc that the env's compiler links against. */
struct pt_sysroot {
    const char *glibc; /* NULL if there is none */
    const char *file;
    const struct pt_package *package;
};

/* What a package's metadata asks of a machine. Each part may be NULL or 0. */
struct pt_declared {
    const struct pt_package *package;
    const char *file;   /* one of its files, for findings to name */
    const char *system; /* "macOS", if it is not built for Linux */
    const char *glibc;
    const char *cuda;
    uint64_t cpu_level;
};

/* A library that a traced run opened by itself, and that the bundle does not supply. */
struct pt_opened_library {
    struct pt_link link; /* its name is a path if the code gave one */
    bool is_in_project;  /* below the folder where the run started */
};

/* Files that traced runs read in or below one folder outside the roots. */
struct pt_outside_data {
    const char *folder;
    const char *cache;   /* the name of the kind of cache that holds it, or NULL */
    uint64_t count;      /* 0 if the folder was only listed */
    pt_strings examples; /* the first few, relative to the folder */
    uint64_t size;       /* of those files or, if it is whole, of the folder */
    bool is_personal;    /* they are keys or settings */
    bool is_added;       /* they travel, but no variable leads to their cache */
    /* What could travel: the whole folder or some of its files, at a place that is free. */
    bool is_whole;
    pt_strings files;
    const char *place; /* NULL if nothing could */
};

typedef PT_VEC(struct pt_outside_data) pt_outside_folders;

struct pt_outside_program {
    const char *path;
    const char *place; /* in the env's bin/; NULL if a namesake is there */
};

struct pt_contact {
    const char *kind; /* "connection", "lookup" or "proxy" */
    const char *address;
    const char *program; /* its bare name */
};

/* What traces of real runs showed; all zeros without any. */
struct pt_traced {
    bool is_complete; /* all are of whole runs of this env, so a file not listed was not loaded */
    bool used_gpu;
    pt_strings loaded; /* paths of objects */
    PT_VEC(struct pt_opened_library) opened;
    pt_outside_folders data;
    PT_VEC(struct pt_outside_program) programs;
    PT_VEC(struct pt_contact) contacts;
};

struct pt_needs {
    const char *other_system;       /* "macOS", if the whole env is not for Linux; else NULL */
    const char *arch;               /* "x86_64", "aarch64"; NULL if the env has no ELF file */
    const char *laptop_glibc;       /* NULL unless the laptop has the env's architecture */
    const char *carried_glibc;      /* the version that travels in the bundle, or NULL */
    bool carried_loader_is_lenient; /* as a target's lenient_loader */
    const char *glibc_kernel;       /* the oldest kernel for that glibc, or else for the laptop's */
    uint64_t glibc_cpu_level;       /* the x86-64-vN that the laptop's glibc needs, or 0 */
    uint64_t laptop_cpu_level;      /* x86-64-vN, or 0 */
    pt_strings library_path; /* the places and outside folders of activation's LD_LIBRARY_PATH */
    uint64_t library_path_appended; /* how many of those come after the calling shell's */
    bool library_path_replaces;     /* activation drops the calling shell's */
    pt_strings preloads; /* the places, outside paths and bare names in activation's LD_PRELOAD */
    PT_VEC(struct pt_declared) declared;
    uint64_t elf_count; /* judged or not */
    pt_objects objects;
    PT_VEC(struct pt_shebang) shebangs;
    struct pt_sysroot sysroot;
    pt_observations observations; /* what the walk saw, which holds for any target */
    pt_findings stored_findings;  /* the same in older bundles, which hold it already judged */
    struct pt_gpu_stack gpu;
    struct pt_traced traced;
};

json_t *pt_needs_to_json(const struct pt_needs *needs);
/* PT_DAMAGED if they contradict themselves. */
bool pt_needs_from_json(struct pt_arena *arena, const json_t *json, struct pt_needs *needs,
                        struct pt_error *err);
