/*
 * A model of glibc's loader, which the parts of the scan share. It plays through every load that
 * the env's files can start, and notes in their objects what each takes from where.
 *
 * A location is a place in the bundle or, if it starts with a slash, a path on the laptop.
 */
#pragma once

#include "ptpack/elf/symbols.h"
#include "ptpack/env/env.h"

/* An ELF file of the env or of the laptop. */
struct pt_module {
    const char *location;
    const struct pt_elf_facts *facts;
    struct pt_file *file;       /* NULL outside the roots */
    struct pt_object *object;   /* likewise */
    struct pt_elf_image *image; /* mapped at the first lookup */
    bool is_stand_in;           /* the laptop's runtime library, for another architecture's */
    bool is_reached;            /* some load has held it, other than as its start */
    bool is_bound;              /* some load has been noted in its object */
    pt_strings aliases;         /* symlinks in other folders, by which Python may import it */
    struct pt_node *node;       /* in the current load, or NULL */
    /* For each import, where it was last found; the module itself once it needs no more search. */
    struct pt_module **definers;
    struct pt_undefined borrowed; /* what only files outside its load define */
    const char *glibc_floor;      /* of a laptop's library, with those that it needs */
};

/* The outcome of a search for a library. */
struct pt_found {
    struct pt_module *module;   /* the provider, else the laptop's copy, else NULL */
    struct pt_module *shadowed; /* the laptop's copy, where a provider comes after it */
    const char *origin;         /* the folder in which the module was opened */
    enum pt_search search;
    enum pt_obstacle obstacle;
    const char *obstacle_location;
    pt_strings outside_folders;
    struct pt_node *node;
};

struct pt_edge {
    const char *name;
    const struct pt_found *found;
};

/* A module within a load, or a library that the load lacks. */
struct pt_node {
    struct pt_module *module; /* may be NULL */
    const char *name;         /* as first asked for */
    const char *origin;
    const struct pt_node *parent;
    size_t position;
    bool is_asked_by_env;
    PT_VEC(struct pt_edge) edges;
};

/* One process: a program and its libraries, then perhaps a dlopen'ed file and its libraries. */
struct pt_load {
    struct pt_arena *arena;
    enum pt_role role;
    PT_VEC(struct pt_node *) nodes; /* in the order of symbol lookup; the program is the first */
    size_t start;                   /* the position of the file that the load is about */
    struct pt_table by_name;        /* of struct pt_found */
};

typedef PT_VEC(struct pt_module *) pt_modules;

struct pt_linker {
    struct pt_env *env;
    struct pt_arena *work; /* what does not go into the needs */
    const struct pt_policy *policy;
    const char *arch;
    const char *laptop_arch;
    const char *carried_folder; /* of the glibc in the bundle, or NULL */
    pt_modules modules;         /* the env's, in the order of their paths */
    pt_modules mapped;
    struct pt_module *python; /* may be NULL */
    struct pt_table by_location;
    struct pt_table by_name; /* the env's libraries, by SONAME and by file name */
    struct pt_table candidates;
    struct pt_table search_paths;
    struct pt_table laptop_cache;
    pt_strings laptop_library_path;
    pt_strings laptop_folders;
    bool failed; /* a file of the env could not be read again; `err` says which */
    struct pt_error *err;
};

/* Plays through all loads. The objects live in the env's arena. `policy` may be NULL. */
bool pt_linker_run(struct pt_linker *linker, struct pt_env *env, const struct pt_policy *policy,
                   struct pt_error *err);
void pt_linker_drop(struct pt_linker *linker);

/* Makes a module and an object of each file to be judged. */
void pt_modules_gather(struct pt_linker *linker);
/* The module for a path on the laptop; NULL unless it is an ELF file. */
struct pt_module *pt_module_outside(struct pt_linker *linker, const char *path);
/* NULL if it cannot be read. */
const struct pt_elf_image *pt_module_image(struct pt_linker *linker, struct pt_module *module);

void pt_laptop_learn(struct pt_linker *linker);
bool pt_laptop_is_private(struct pt_arena *arena, const char *path);

/* The folders of an RPATH or RUNPATH, as locations, for a file opened in `origin`. */
const pt_strings *pt_search_folders(struct pt_linker *linker, const char *text, const char *origin);
/* Where a location really leads; NULL if to nothing in the bundle. */
const char *pt_search_follow(struct pt_linker *linker, const char *location);
/* The locations that a path with $ORIGIN, $LIB or $PLATFORM may stand for. */
pt_strings pt_search_expand(struct pt_linker *linker, const char *path, const char *origin);
void pt_search_library(struct pt_linker *linker, const struct pt_load *load,
                       const struct pt_node *asker, const char *name, struct pt_found *found);

/* Starts a program, or dlopens another file as if it lay at `location`. */
void pt_load_begin(struct pt_linker *linker, struct pt_load *load, struct pt_module *module,
                   const char *location);
void pt_load_drop(struct pt_load *load);
/* The first inside module of the load, or else outside one, that defines a symbol. */
struct pt_node *pt_load_find(struct pt_linker *linker, const struct pt_load *load,
                             const struct pt_elf_query *query, bool inside);

/* These note a node's libraries and versions, and its unversioned references, in its object. */
void pt_note_links(struct pt_linker *linker, const struct pt_load *load, struct pt_node *node);
void pt_note_symbols(struct pt_linker *linker, const struct pt_load *load,
                     const struct pt_node *node);
/* The env's library of that name, wherever it lies; NULL if there is none. */
struct pt_module *pt_namesake_of(const struct pt_linker *linker, const char *name);
/* Whether the image defines a C++ function of that name for the other std::string ABI. */
bool pt_defines_for_other_abi(const struct pt_elf_image *image, const char *symbol);
