/* The libraries that make up glibc. */
#pragma once

#include <stdbool.h>

enum pt_glibc_kind {
    PT_GLIBC_LIBC,
    PT_GLIBC_LOADER,
    PT_GLIBC_COMMON,    /* ordinary programs and libraries link to it */
    PT_GLIBC_RARE,      /* only debuggers and the like do */
    PT_GLIBC_NSS,       /* libc opens it by name */
    PT_GLIBC_SPLIT_OFF, /* it was glibc's, and is now a package that fits any glibc */
};

struct pt_glibc_library {
    const char *soname;
    enum pt_glibc_kind kind;
    const char *versions; /* the numbers of its GLIBC_ names on x86_64; NULL if not on record */
    const char *arch;     /* of a loader */
    const char *path;     /* of a loader, as programs name it */
};

/* Ended by a row without a name. */
extern const struct pt_glibc_library pt_glibc_libraries[];
/* Other paths at which systems have had a loader, musl's included. Ended by NULL. */
extern const char *const pt_other_loader_paths[];

/* NULL if it is not in the table. */
const struct pt_glibc_library *pt_glibc_library_find(const char *soname);
/* Part of today's glibc, and so must match the rest build for build. */
bool pt_is_glibc_library(const char *soname);
/* Files link to it and ask it for GLIBC_ versions, so a release of glibc tells what it has. */
bool pt_has_glibc_versions(const char *soname);
bool pt_is_loader_name(const char *soname);
/* The path of the loader on an architecture; NULL for one that we do not know. */
const char *pt_standard_loader(const char *arch);
