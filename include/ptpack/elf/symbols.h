/* An image's dynamic symbols, by number and through its own hash table. */
#pragma once

#include "ptpack/elf/image.h"

struct pt_elf_symbol {
    const char *name;
    const struct pt_elf_version *version; /* may be NULL */
    bool is_import;                       /* else the file defines it */
    bool is_weak;
    bool is_default; /* name@@VERSION, or unversioned */
};

/* False for a local or unreadable symbol. */
bool pt_elf_symbol(const struct pt_elf_image *image, size_t index, struct pt_elf_symbol *symbol);

/* A reference, hashed once for all the images that it is looked up in. */
struct pt_elf_query {
    const char *name;
    const char *version; /* NULL accepts any */
    uint32_t hash;
};

struct pt_elf_query pt_elf_query_for(const char *name, const char *version);
/*
 * Whether the loader would bind the reference to this image. Unless `oldest` is NULL, it gets the
 * oldest version under which the image defines the symbol, or NULL.
 */
bool pt_elf_defines(const struct pt_elf_image *image, const struct pt_elf_query *query,
                    const char **oldest);
