/* An env as it will travel: its roots, its packages, and every file at its place in the bundle. */
#pragma once

#include "ptpack/elf/facts.h"
#include "ptpack/format/entry.h"
#include "ptpack/format/manifest.h"
#include "ptpack/util/table.h"

/* What the walk saw of a file, by which a change is noticed. */
struct pt_stamp {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    int64_t mtime_ns;
    int64_t ctime_ns;
    bool has_other_links;
};

/* What a conda record says of a file: with this hash it is as installed. */
struct pt_claim {
    struct pt_digest sha256_in_prefix;
    bool had_placeholder;
    const struct pt_claim *next; /* another owner's */
};

struct pt_file {
    struct pt_entry entry;
    struct pt_root *root;             /* NULL if ptpack made it */
    const struct pt_package *package; /* may be NULL */
    const struct pt_claim *claims;
    const char *source; /* its path on the laptop, or NULL */
    struct pt_stamp stamp;
    _Atomic int64_t rehashed_ctime_ns; /* a later ctime for which its hash is checked again */
    /* If one of these is set, it is packed in place of the source, and entry.size is its size. */
    const char *copy;    /* the path of an edited copy */
    const char *content; /* bytes in memory */
    bool hashed;         /* entry.sha256 is that of the bytes to be packed */
    bool planned;        /* entry.records is complete: packing only hashes it */
    /* From the scan, for ELF files. The two are the same unless relinking edits the file. */
    const struct pt_elf_facts *elf_on_disk;
    const struct pt_elf_facts *elf_as_shipped;
};

struct pt_filter {
    bool include;
    const char *glob;
};

struct pt_key;

struct pt_env_options {
    const char *project; /* the folder whose code travels with the env, or NULL */
    const char *name;    /* the bundle's; NULL for that of the project, or else of the env */
    PT_VEC(struct pt_filter) filters;
    pt_strings added;                 /* --add's PATH[=PLACE] */
    pt_strings skipped;               /* real paths that never travel: our own output */
    const struct pt_key *signing_key; /* if set, no file that holds it travels */
};

struct pt_env {
    struct pt_arena *arena;
    const char *name;
    enum pt_env_kind kind;
    const char *prefix; /* the first root's source */
    pt_roots roots;
    struct pt_table roots_by_name; /* from each source and old prefix to a pt_roots */
    struct pt_table roots_by_place;
    struct pt_table place_numbers; /* from a wanted place to the last number added to it */
    pt_packages packages;
    struct pt_table pip_packages; /* by their folded names */
    /* In no order, and with dropped files, until pt_env_sort_files(). */
    PT_VEC(struct pt_file *) files;
    struct pt_table by_path;
    const char *python;           /* the interpreter's own file, as a path in the bundle, or NULL */
    const char *other_system;     /* "macOS" or "Windows" if its layout is theirs, else NULL */
    pt_strings library_path;      /* the laptop's folders that activation puts in LD_LIBRARY_PATH */
    pt_strings preloads;          /* the locations and names that it puts in LD_PRELOAD */
    const char *arch;             /* from the scan; NULL if the env has no ELF file */
    pt_observations observations; /* they travel in the needs */
    /* If we unpacked this env, what .ptpack/ said; its files are left out, but for roots/. */
    const struct pt_manifest *unpacked_from;
    struct pt_table left_out; /* paths on the laptop that lie in a root but are no part of it */
    struct pt_file top; /* the top folder, which is not in `files`; what we make has its time */
    bool is_sorted;     /* `files` is in order of paths */
    bool has_dropped;   /* `files` may hold some that were dropped or replaced */
};

/* An env of one root, the folder at the real path `prefix`, and no files yet. */
struct pt_env *pt_env_new(struct pt_arena *arena, const char *prefix);
/* Reads the env at `path` and all its roots, files sorted. PT_FAILED if it is no env. */
struct pt_env *pt_env_open(struct pt_arena *arena, const char *path,
                           const struct pt_env_options *options, struct pt_error *err);

/* Follows no link. */
struct pt_file *pt_env_find(const struct pt_env *env, const char *path);
/*
 * What the kernel would open for `path` in the unpacked tree: symlinks and ".." are followed
 * among the env's files. NULL if there is nothing; then *outside, unless `outside` is NULL, is
 * the path on the laptop at which the lookup left the roots, or NULL if it never did.
 */
struct pt_file *pt_env_resolve(const struct pt_env *env, struct pt_arena *arena, const char *path,
                               const char **outside);
/* The place in the bundle of an absolute path on the laptop; NULL if it lies in no root. */
const char *pt_env_place_of(const struct pt_env *env, const char *laptop_path);

/* The roots that have `name` as their source or as an old prefix, oldest first. */
pt_roots pt_env_roots_named(const struct pt_env *env, const char *name);
/* The root with that source, or NULL. */
struct pt_root *pt_env_root_at(const struct pt_env *env, const char *source);

/* These replace what is at `path` and make its folders. Not for several threads at once. */
struct pt_file *pt_env_put_content(struct pt_env *env, const char *path, const char *content,
                                   size_t size, uint32_t mode);
struct pt_file *pt_env_put_symlink(struct pt_env *env, const char *path, const char *target);
/* Takes the file at `source`, through any symlinks. `root` may be NULL. */
struct pt_file *pt_env_put_file(struct pt_env *env, struct pt_root *root, const char *path,
                                const char *source, struct pt_error *err);
/* Takes a folder with all that it holds. */
bool pt_env_put_tree(struct pt_env *env, struct pt_root *root, const char *path, const char *source,
                     struct pt_error *err);
/* An empty root with no old prefix, at .ptpack/roots/NAME; a number is added if that is taken. */
struct pt_root *pt_env_add_root(struct pt_env *env, enum pt_root_kind kind, const char *name,
                                const char *source);
/* Takes a root that has its source and place. */
void pt_env_put_root(struct pt_env *env, struct pt_root *root);
/* Gives a root another old prefix, unless it has that one. `name` is not copied. */
void pt_env_add_old_prefix(struct pt_env *env, struct pt_root *root, const char *name);
/* Makes a path on the laptop no part of the root that it lies in. `path` is not copied. */
void pt_env_exclude_path(struct pt_env *env, const char *path);
/* Takes a file whose entry is filled in. */
void pt_env_put(struct pt_env *env, struct pt_file *file);
/* Leaves out a file, a symlink, or a folder with all that it holds. */
void pt_env_drop(struct pt_env *env, struct pt_file *file);
/* Sorts `files` by path, without those dropped or replaced. */
void pt_env_sort_files(struct pt_env *env);
/* A stretch of env->files, good until they are next put or sorted. */
struct pt_file_range {
    struct pt_file **items;
    size_t count;
};

/* Sorts the files, and gives those that lie within the folder at `place`. */
struct pt_file_range pt_env_files_in(struct pt_env *env, const char *place);
/* The sorted paths of what lies directly in a folder, which a symlink may lead to. */
pt_strings pt_env_list(const struct pt_env *env, const char *folder);
/*
 * Adds an observation, which stays where it is until the next one. `file` may be NULL. The rule's
 * severity and remedy are a row of the table in rules/observations.c.
 */
struct pt_observation *pt_env_observe(struct pt_env *env, const char *rule,
                                      const struct pt_file *file, const char *message);
