/*
 * A Linux system is a root folder: the laptop and a probed host are the one at "/". Paths that
 * these functions take and give are the system's own, and pt_system_path() says where they lie.
 */
#pragma once

#include "ptpack/elf/facts.h"
#include "ptpack/system/folders.h"
#include "ptpack/system/loader_cache.h"
#include "ptpack/util/text.h"

struct pt_system {
    struct pt_arena *arena;
    const char *root;
    const char *arch; /* NULL if a root other than "/" holds no loader that we know */
    struct pt_loader_cache cache;
    pt_strings default_folders; /* built into its loader */
    const char *glibc;          /* the release, or NULL if it has none */
    const char *glibc_kernel;   /* the oldest kernel for that glibc, or NULL */
    const char *libc_path;      /* of that glibc, or NULL */
    uint64_t glibc_cpu_level;   /* the x86-64 level that it says it needs, or 0 */
    const char *locale_folder;
    /* Another system, whose libraries take the place of this one's where it has them; or NULL. */
    const struct pt_system *overlay;
    bool is_musl;
    bool is_sysroot; /* it holds glibc alone, and so tells nothing of what else a host has */
};

struct pt_system *pt_system_open(struct pt_arena *arena, const char *root);
/* The same, but of a root with several loaders it takes that for `arch`, which may be NULL. */
struct pt_system *pt_system_open_for(struct pt_arena *arena, const char *root, const char *arch);
/*
 * The system in a folder that the user named, or in its sysroot if it is a conda env. Its root is
 * free of symlinks. NULL, with PT_USAGE, if there is none.
 */
struct pt_system *pt_system_find(struct pt_arena *arena, const char *folder, struct pt_error *err);
/* The same, preferring `arch` to this machine's. Errors put `role` before the folder's name. */
struct pt_system *pt_system_find_for(struct pt_arena *arena, const char *folder, const char *arch,
                                     const char *role, struct pt_error *err);

/* The path on this machine. Symlinks, absolute ones too, are followed within the root. */
const char *pt_system_path(const struct pt_system *system, const char *path);
bool pt_system_has_file(const struct pt_system *system, const char *path);
/* By bare name, in /bin or /usr/bin. */
bool pt_system_has_program(const struct pt_system *system, const char *name);
/* Whether the file at this path is the overlay's. */
bool pt_system_is_overlaid(const struct pt_system *system, const char *path);

/* The paths that the loader tries last for a name, in order: its cache's, then its folders'. */
pt_strings pt_system_default_paths(const struct pt_system *system, struct pt_arena *arena,
                                   const char *name);
/* The file at which a search without RPATH ends, under this LD_LIBRARY_PATH; or NULL. */
const char *pt_system_find_library(const struct pt_system *system, const char *library_path,
                                   const char *name);
/* The names of all libraries that it finds by itself, sorted. A name may stand twice. */
pt_strings pt_system_library_names(const struct pt_system *system);
/* The folders of an LD_LIBRARY_PATH, which may be NULL. "" is the current folder. */
pt_strings pt_library_path_folders(struct pt_arena *arena, const char *value);

/* A descriptor for reading a plain file, or -1. */
int pt_system_open_file(const struct pt_system *system, const char *path);
/* The outline of an ELF file, in the system's arena; NULL if there is none at `path`. */
const struct pt_elf_facts *pt_system_read_elf(const struct pt_system *system, const char *path);

/* Whether its loader goes on looking for a symbol past the library that the reference names. */
bool pt_system_has_lenient_loader(const struct pt_system *system);
/* The same, from a loader's bytes. */
bool pt_is_lenient_loader(const struct pt_buffer *loader);
/* By its banner, as some releases add no version name and backports add later ones. May be NULL. */
const char *pt_libc_release(struct pt_arena *arena, const struct pt_buffer *libc);
/* The path of what is installed with the libc in `libc_folder`, as gconv/ is. It may not exist. */
const char *pt_system_beside_libc(const struct pt_system *system, const char *libc_folder,
                                  const char *name);
