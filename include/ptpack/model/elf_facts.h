/* What the loader would read in an ELF file. */
#pragma once

#include "ptpack/model/gpu.h"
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

struct pt_import {
    const char *name;
    const struct pt_version_need *need; /* NULL if unversioned */
    bool weak;
};

struct pt_elf_facts {
    const char *defect; /* why the rest could not be read, or NULL */
    uint16_t machine;   /* EM_* */
    uint16_t type;      /* ET_* */
    bool is_64_bit;
    bool is_dynamic;
    const char *soname;
    struct pt_elf_string interpreter;
    struct pt_elf_string rpath;
    struct pt_elf_string runpath;
    pt_strings needed;
    pt_strings defined_versions;
    PT_VEC(struct pt_version_need) needed_versions;
    PT_VEC(struct pt_import) imports;
    const char *minimum_kernel; /* from NT_GNU_ABI_TAG, or NULL */
    struct pt_gpu_code gpu;
};
