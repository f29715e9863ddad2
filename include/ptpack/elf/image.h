/* An ELF file mapped into memory, with the tables that PT_DYNAMIC points to. */
#pragma once

#include <gelf.h>

#include "ptpack/elf/facts.h"

/* What an index of the DT_VERSYM table stands for. */
struct pt_elf_version {
    const char *name;
    const char *library; /* NULL if the file itself defines the version */
    unsigned index;
    bool weak;
};

/* DT_GNU_HASH, or DT_HASH, which has no filter. */
struct pt_elf_hash {
    const uint32_t *buckets;
    const uint32_t *chains; /* the first is that of symbol `first` */
    const uint64_t *filter; /* NULL in 32-bit files too */
    uint32_t bucket_count;
    uint32_t filter_count;
    uint32_t filter_shift;
    uint32_t first;
    bool is_gnu;
};

/* All strings and tables last until the image is dropped. */
struct pt_elf_image {
    struct pt_arena *arena;
    struct pt_mapping *mapping;
    Elf *elf;
    int errnum;         /* why the file could not be read or mapped, or 0 */
    const char *defect; /* the first thing that could not be read, or NULL */
    const char *bytes;
    size_t size;
    GElf_Ehdr header;
    PT_VEC(GElf_Phdr) segments;
    PT_VEC(GElf_Dyn) tags;
    const char *strings;
    size_t strings_size;
    Elf_Data *symbols;
    size_t symbol_count;
    const uint16_t *symbol_versions; /* may be NULL */
    PT_VEC(struct pt_elf_version) versions;
    PT_VEC(const struct pt_elf_version *) version_by_index;
    struct pt_elf_hash hash;
};

/* For whoever calls libelf directly. Any thread may call it, any number of times. */
void pt_libelf_start(void);

/*
 * NULL if the file is not ELF. The descriptor may be closed afterwards. The thread that opens an
 * image is the one to use and drop it.
 */
struct pt_elf_image *pt_elf_image_open(int fd);
void pt_elf_image_drop(struct pt_elf_image **image);

/* Not 0 if anything seen of the image so far may be wrong because a read failed. */
int pt_elf_image_error(const struct pt_elf_image *image);
/* Leaves only what looking up symbols takes, so that thousands of images can stay open. */
void pt_elf_image_keep_only_symbols(struct pt_elf_image *image);

/* Records the defect, and is false. */
bool pt_elf_image_fail(struct pt_elf_image *image, const char *defect);
/* The first segment of a type and the last tag of a type, or NULL. */
const GElf_Phdr *pt_elf_segment(const struct pt_elf_image *image, uint32_t type);
const GElf_Dyn *pt_elf_tag(const struct pt_elf_image *image, int64_t type);
/* The PT_LOAD segment that maps a byte of the file to `address`, or NULL. */
const GElf_Phdr *pt_elf_load_at(const struct pt_elf_image *image, uint64_t address);
bool pt_elf_lies_in_file(const struct pt_elf_image *image, uint64_t offset, uint64_t size);
/* These two give NULL unless all the bytes lie in the file. */
Elf_Data *pt_elf_data_at(const struct pt_elf_image *image, uint64_t offset, uint64_t size,
                         Elf_Type type);
Elf_Data *pt_elf_data_mapped(const struct pt_elf_image *image, uint64_t address, uint64_t size,
                             Elf_Type type);
/* How many bytes of the file are mapped from `address` to the end of its segment. */
uint64_t pt_elf_mapped_size(const struct pt_elf_image *image, uint64_t address);
/* A string of DT_STRTAB; NULL, and a defect, if the offset lies outside it. */
const char *pt_elf_string_at(struct pt_elf_image *image, uint64_t offset);
