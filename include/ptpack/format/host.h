/* What only the host itself can know of an env. None of it is stored. */
#pragma once

#include "ptpack/format/needs.h"

#define PT_PRELOAD_VARIABLE "LD_PRELOAD"
#define PT_PRELOAD_ACTIVATION "activation's LD_PRELOAD"
#define PT_PRELOAD_FILE "/etc/ld.so.preload"

enum pt_fault_kind {
    PT_FAULT_MISSING,     /* the search for the library finds nothing */
    PT_FAULT_UNUSABLE,    /* it ends at a file that cannot be loaded */
    PT_FAULT_VERSION,     /* the copy that is loaded lacks a version */
    PT_FAULT_OTHER_GLIBC, /* a carried glibc meets a piece of the host's, or one that needs such */
    PT_FAULT_DISPLACED,   /* a copy that may be older is loaded in place of the env's */
    PT_FAULT_IGNORED,     /* the carried loader does not find a preload that the host's finds */
};

/* What goes wrong in a load once it leaves the env for the host's libraries. */
struct pt_host_fault {
    enum pt_fault_kind kind;
    enum pt_role load;
    const struct pt_object *object; /* the env's file that suffers */
    const struct pt_link *link;     /* its link that leads there; NULL if a preload does */
    const char *preload;            /* the entry that is to blame, or NULL */
    const char *preload_source;     /* PT_PRELOAD_VARIABLE or PT_PRELOAD_FILE */
    const char *asker;              /* the host's library that asks; NULL if `object` does */
    const char *library;            /* the name that is asked for */
    const char *copy;               /* the location of what answers, or NULL */
    const char *brought_by;         /* the host's library that loaded that copy first, or NULL */
    const char *version;
    const char *defect; /* of an unusable copy */
};

/* The programs and libraries in which a tree differs from its bundle. */
struct pt_code_changes {
    pt_strings added;
    pt_strings replaced;
    pt_strings removed;
    pt_strings hooks; /* added or edited scripts of activation that name a variable of the loader */
    const char *lost_python; /* the env's Python, if it is gone and no other has come */
};
