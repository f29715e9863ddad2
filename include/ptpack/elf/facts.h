/* What the loader would read in an ELF file. */
#pragma once

#include "ptpack/format/elf_gates.h"
#include "ptpack/util/text.h"

/* A string that the loader reads, and where the file keeps it. */
struct pt_elf_string {
    const char *text; /* NULL if the file has none */
    uint64_t offset;
};

struct pt_version_need {
    const char *library;
    const char *version;
    bool weak;
};

typedef PT_VEC(struct pt_version_need) pt_version_needs;

struct pt_import {
    const char *name;
    const struct pt_version_need *need; /* NULL if unversioned */
    bool weak;
};

typedef PT_VEC(struct pt_import) pt_imports;

struct pt_elf_facts {
    const char *defect; /* why the rest could not be read, or NULL */
    int errnum;         /* if not 0, the defect is a failure to read, and none of the file */
    uint16_t machine;   /* EM_* */
    uint16_t type;      /* ET_* */
    bool is_64_bit;
    bool is_big_endian;
    bool is_dynamic;
    bool is_debug_file;
    bool is_python_extension; /* it exports PyInit_* */
    bool has_version_table;   /* DT_VERSYM */
    bool binds_now;
    bool skips_default_folders; /* DF_1_NODEFLIB */
    const char *soname;
    struct pt_elf_string interpreter;
    struct pt_elf_string rpath;
    struct pt_elf_string runpath;
    pt_strings needed;
    PT_VEC(uint64_t) needed_offsets; /* where the file keeps each of those names */
    pt_strings defined_versions;     /* without the base entry, which repeats the SONAME */
    pt_version_needs needed_versions;
    pt_imports imports;
    struct pt_elf_gates gates;
    const char *minimum_kernel; /* from NT_GNU_ABI_TAG, or NULL */
};

/* "x86_64", "aarch64", ... */
const char *pt_elf_arch(const struct pt_elf_facts *facts);
/* Whether it is for another architecture than `arch`. A file too broken to tell is not. */
bool pt_elf_is_foreign(const struct pt_elf_facts *facts, const char *arch);
/* Whether the file at `path` is there to be started, rather than loaded by another. */
bool pt_elf_is_program(const struct pt_elf_facts *facts, const char *path);
