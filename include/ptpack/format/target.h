/* What is known of a machine: from a preset, a profile, flags, or a probe. */
#pragma once

#include "ptpack/format/host.h"
#include "ptpack/format/placement.h"

enum pt_answer {
    PT_UNKNOWN,
    PT_NO,
    PT_YES,
};

struct pt_target_library {
    const char *soname;
    const char *path;         /* where the probe found it */
    bool is_read;             /* else only its presence is known, and the rest is empty */
    bool lacks_version_table; /* known on the host itself */
    pt_strings versions;
    pt_strings needed;
    pt_strings symbols;  /* NAME@VERSION or NAME@, sorted; empty where they were not recorded */
    const char *release; /* of libc.so.6: its glibc's number */
};

typedef PT_VEC(struct pt_target_library) pt_target_libraries;

struct pt_target_program {
    const char *name; /* an absolute path, or a bare name */
    bool present;
};

/* Figures that are no more than likely, and so never give an error. */
enum pt_figure {
    PT_FIGURE_GLIBC = 1 << 0,
    PT_FIGURE_GLIBCXX = 1 << 1,
    PT_FIGURE_CXXABI = 1 << 2,
    PT_FIGURE_LIBGCC = 1 << 3,
    PT_FIGURE_KERNEL = 1 << 4,
    PT_FIGURE_DRIVER = 1 << 5,
};

/* NULL, 0 and empty mean unknown. */
struct pt_target {
    const char *label; /* for messages: "centos7", "glibc 2.17", "this host" */
    const char *arch;
    const char *glibc;
    const char *glibcxx;
    const char *updated_glibcxx; /* what updates, which may not be installed, raise that to */
    const char *cxxabi;
    const char *libgcc;
    const char *kernel;
    const char *driver;
    pt_strings gpus;
    pt_strings assumptions; /* sentences that the report must show */
    pt_target_libraries libraries;
    PT_VEC(struct pt_target_program) programs;
    uint64_t page_size;
    unsigned cpu_level;  /* x86-64-vN */
    unsigned unverified; /* of enum pt_figure */
    bool probed;         /* it lists every system library, so one that is not listed is absent */
    bool is_musl;        /* and so without glibc */
    bool lenient_loader; /* it acts as glibc 2.30's does, whatever its number: EL 8's */

    /* The circumstances of this process, on the host itself; never part of a profile. */
    bool is_this_host;
    pt_target_libraries library_path; /* the first of each name in LD_LIBRARY_PATH */
    /* Those in the folders that the env's files name, each under the laptop's path as its soname.
     */
    pt_target_libraries private_copies;
    pt_strings
        python_variables;   /* those set, of PYTHONPATH and PYTHONHOME, if the env has Python */
    pt_strings r_variables; /* likewise, of R_LIBS and its kin */
    PT_VEC(struct pt_host_fault) faults;
    struct pt_placement placement;
    const char *tree; /* the folder that is judged; NULL for a bundle */
    struct pt_code_changes changes;
};

/* NULL if it is not listed. */
struct pt_target_library *pt_target_library_find(const pt_target_libraries *libraries,
                                                 const char *soname);
/* "x86_64" for "AMD64", and so on; NULL if it names no architecture that glibc clusters have. */
const char *pt_arch_name(const char *typed);

/* The profile format. */
json_t *pt_target_to_json(const struct pt_target *target);
bool pt_target_from_json(struct pt_arena *arena, const json_t *json, struct pt_target *target,
                         struct pt_error *err);
