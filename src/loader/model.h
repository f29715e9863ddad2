/* What the parts of the loader model share. */
#pragma once

#include "ptpack/elf/symbols.h"
#include "ptpack/loader/loader.h"

/* An ELF file of the set or of the system. */
struct pt_module {
    const char *location;
    const struct pt_elf_facts *facts;
    const struct pt_loader_file *file; /* NULL outside the set */
    struct pt_object *object;          /* outside the set, it holds only the links */
    struct pt_elf_image *image;        /* mapped at the first lookup */
    bool is_stand_in;     /* the laptop's runtime library, for another architecture's */
    bool is_reached;      /* some load has held it, other than as its start */
    bool is_bound;        /* some load has been noted in its object */
    pt_strings aliases;   /* symlinks in other folders, by which Python may import it */
    struct pt_node *node; /* in the current load, or NULL */
    /* For each import, where it was last found; the module itself once it needs no more search. */
    struct pt_module **definers;
    struct pt_undefined borrowed; /* what only files outside its load define */
    const char *glibc_floor;      /* of a laptop's library, with those that it needs */
};

/* One that the loader tries. */
struct pt_search_folder {
    const char *location;
    const char *variant; /* its glibc-hwcaps level or its $PLATFORM, or NULL */
    const char *lib;     /* the meaning of $LIB by which alone it is reached, or NULL */
};

typedef PT_VEC(struct pt_search_folder) pt_search_folders;

/* The outcome of a search for a library. */
struct pt_search_result {
    struct pt_module *module;   /* the provider, else the laptop's copy, else NULL */
    struct pt_module *shadowed; /* the laptop's copy, where a provider comes after it */
    const char *origin;         /* the folder in which the module was opened */
    enum pt_search search;
    enum pt_obstacle obstacle;
    const char *obstacle_location;
    pt_strings outside_folders;
    const char *variant;
    bool lacks_plain_copy; /* the module is a variant, which stands for the library */
    bool met_lib;          /* a folder on the way depends on $LIB */
    PT_VEC(struct pt_search_result *) variants; /* what some hosts would find first */
    struct pt_node *node;
};

struct pt_edge {
    const char *name;
    const struct pt_search_result *found;
};

/* A module within a load, or a library that the load lacks. */
struct pt_node {
    struct pt_module *module; /* may be NULL */
    const char *name;         /* as first asked for */
    const char *origin;
    const struct pt_node *parent;
    const struct pt_node *inside_ancestor; /* the nearest one above it that is in the set */
    size_t position;
    bool is_asked_by_env;
    PT_VEC(struct pt_edge) edges;
};

/* What is asked of a whole load again and again, and so is worked out once. */
struct pt_load_memo {
    struct pt_table lookups; /* by the symbol's name */
    bool has_gaps;           /* the next two are set */
    const char *unread;      /* the first library of the load that could not be read, or NULL */
    PT_VEC(struct pt_module *) namesakes; /* the set's copies of what it takes from elsewhere */
};

/* One process: a program and its libraries, then perhaps a dlopen'ed file and its libraries. */
struct pt_load {
    struct pt_arena *arena;
    struct pt_load_memo *memo;
    enum pt_role role;
    const char *lib;                /* what $LIB means to this process's loader */
    bool met_lib;                   /* with the other meaning, the load may differ */
    PT_VEC(struct pt_node *) nodes; /* in the order of symbol lookup; the program is the first */
    size_t start;                   /* the position of the file that the load is about */
    struct pt_table by_name;        /* of struct pt_search_result */
};

typedef PT_VEC(struct pt_module *) pt_modules;

struct pt_loader {
    const struct pt_file_set *files;
    const struct pt_system *system;
    const struct pt_policy *policy;
    bool tries_own_folder;
    pt_search_folders activation_path;
    pt_strings library_path; /* the folders of LD_LIBRARY_PATH that lie outside the set */
    pt_strings shell_places; /* and those that lie inside it */
    pt_strings preloads;
    struct pt_arena *arena; /* for the answers */
    struct pt_arena *work;  /* for the rest */
    pt_modules modules;     /* the set's, in the order of their paths */
    pt_modules mapped;
    struct pt_module *python; /* may be NULL */
    struct pt_table files_by_path;
    struct pt_table by_location; /* of modules */
    struct pt_table by_name;     /* the set's libraries, by SONAME and by file name */
    struct pt_table candidates;
    struct pt_table search_paths;
    bool failed; /* a file could not be read; `err` says which */
    struct pt_error *err;
};

/* Makes a module and an object of each file to be judged. */
void pt_modules_gather(struct pt_loader *loader);
/* The module for a path on the laptop; NULL unless it is an ELF file. */
struct pt_module *pt_module_outside(struct pt_loader *loader, const char *path);
/* NULL if it cannot be read. */
const struct pt_elf_image *pt_module_image(struct pt_loader *loader, struct pt_module *module);

/* Fails, naming a file, unless all that the model has seen of the modules was really read. */
bool pt_modules_were_read(struct pt_loader *loader);

/* The folders of an RPATH or RUNPATH, as locations, for a file opened in `origin`. */
const pt_search_folders *pt_folders_of_path(struct pt_loader *loader, const char *text,
                                            const char *origin);
/* Adds the folder at a location, after the subfolders that loaders try first. */
void pt_add_search_folder(struct pt_loader *loader, pt_search_folders *folders,
                          struct pt_search_folder named);
/* Where a location really leads; NULL if to nothing in the set. */
const char *pt_loader_follow(const struct pt_loader *loader, const char *location);
/* What the loader would open at an outside path; NULL unless it could load that. */
struct pt_module *pt_search_outside(struct pt_loader *loader, const char *path);
/* Sets the load's `met_lib` if the outcome depends on $LIB. */
void pt_search_library(struct pt_loader *loader, struct pt_load *load, const struct pt_node *asker,
                       const char *name, struct pt_search_result *found);

/* Starts a program, or dlopens another file as if it lay at `location`. */
void pt_load_begin(struct pt_loader *loader, struct pt_load *load, struct pt_module *module,
                   const char *location, const char *lib);
/* Starts the program that would call dlopen: Python, or else one with libc alone. */
void pt_load_begin_opener(struct pt_loader *loader, struct pt_load *load, const char *lib);
void pt_load_drop(struct pt_load *load);
/* The first inside module of the load, or else outside one, that defines a symbol. */
struct pt_node *pt_load_find(struct pt_loader *loader, const struct pt_load *load,
                             const struct pt_elf_query *query, bool inside);

/* These note a node's libraries and versions, and its unversioned references, in its object. */
void pt_note_links(struct pt_loader *loader, const struct pt_load *load, struct pt_node *node);
void pt_note_symbols(struct pt_loader *loader, const struct pt_load *load,
                     const struct pt_node *node);
/* Of a module outside the set: its libraries alone. */
void pt_note_outside_links(struct pt_loader *loader, const struct pt_load *load,
                           const struct pt_node *node);
/* The env's library of that name, wherever it lies; NULL if there is none. */
struct pt_module *pt_namesake_of(const struct pt_loader *loader, const char *name);
/* Whether the image defines a C++ function of that name for the other std::string ABI. */
bool pt_defines_for_other_abi(const struct pt_elf_image *image, const char *symbol);
