/*
 * The files that the loader model works on: an env as it will be shipped, or an unpacked tree.
 *
 * A location is a path among these files or, if it starts with a slash, a path of the system.
 */
#pragma once

#include "ptpack/elf/facts.h"
#include "ptpack/format/package.h"

struct pt_loader_file {
    const char *path;
    const struct pt_elf_facts *facts;
    const struct pt_package *package; /* may be NULL */
    bool is_executable;
    bool is_built_here;
    bool is_from_system; /* it was taken from the laptop's system folders */
    bool is_carried_glibc;
};

struct pt_file_set {
    const char *arch;          /* NULL if no file can be loaded */
    const char *python;        /* the interpreter's own file, or NULL */
    const char *carried_glibc; /* its folder, or NULL */
    /* Both in the order of their paths. */
    PT_VEC(struct pt_loader_file) elf_files;
    pt_strings symlinks;

    const void *owner;
    /* The location that another really leads to; NULL if to nothing among the files. */
    const char *(*follow)(const void *owner, struct pt_arena *arena, const char *location);
    /* A descriptor for one of the ELF files, or -1. */
    int (*open)(const void *owner, const char *path, struct pt_error *err);
};

/* Whether a plain file is worth opening to see if it is ELF. */
bool pt_may_be_code(const char *path, uint32_t mode);
/* Sets *facts, to NULL for what is neither ELF nor named as a Python extension. */
bool pt_read_code(struct pt_arena *arena, int fd, const char *path, uint64_t size,
                  const struct pt_elf_facts **facts, struct pt_error *err);
/* Whether a plain file lies where users would start it, if it is a script. */
bool pt_is_command(const char *path, uint32_t mode);
/* Sets *program to what a script's first line starts, looking through `env`; else to NULL. */
bool pt_read_shebang(struct pt_arena *arena, int fd, const char *path, const char **program,
                     struct pt_error *err);

/* False for sysroots, stubs, debug files, objects, GPU code and spare builds for other systems. */
bool pt_is_host_code(const char *path, const struct pt_elf_facts *facts);
/* Whether the loader of an env with this architecture and Python could be asked to load it. */
bool pt_is_loadable(const char *path, const struct pt_elf_facts *facts, const char *arch,
                    const char *python);
