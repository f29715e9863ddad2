/* What is known of a machine: from a preset, a profile, flags, or a probe. */
#pragma once

#include "ptpack/util/json.h"

enum pt_answer {
    PT_UNKNOWN,
    PT_NO,
    PT_YES,
};

struct pt_target_library {
    const char *soname;
    const char *path; /* where the probe found it */
    pt_strings versions;
    pt_strings needed;
};

/* NULL, 0 and empty mean unknown. */
struct pt_target {
    const char *label; /* for messages: "centos7", "glibc 2.17", "this host" */
    bool probed;       /* it lists every system library, so one that is not listed is absent */
    const char *arch;
    const char *glibc;
    const char *glibcxx;
    const char *cxxabi;
    const char *libgcc;
    const char *kernel;
    unsigned cpu_level; /* x86-64-vN */
    uint64_t page_size;
    const char *driver;
    pt_strings gpus;
    pt_strings assumptions; /* sentences that the report must show */
    PT_VEC(struct pt_target_library) libraries;

    /* The circumstances of this process, on the host itself; never part of a profile. */
    bool is_this_host;
    PT_VEC(struct pt_target_library) library_path; /* the first of each name in LD_LIBRARY_PATH */
    pt_strings python_variables;                   /* those set, of PYTHONPATH and PYTHONHOME */
};

/* From the loader's cache and default folders. */
enum pt_answer pt_target_has_library(const struct pt_target *target, const char *soname);
/* By the library's own list if probed, else by glibc's and GCC's tables of names. */
enum pt_answer pt_target_has_version(const struct pt_target *target, const char *soname,
                                     const char *version);
/* Known for the probed pieces of glibc. A NULL version accepts any. */
enum pt_answer pt_target_has_symbol(const struct pt_target *target, const char *soname,
                                    const char *symbol, const char *version);
/* By absolute path (an ELF interpreter, /bin/bash), or by bare name as `env` would find it. */
enum pt_answer pt_target_has_program(const struct pt_target *target, const char *program);

/* The profile format. */
json_t *pt_target_to_json(const struct pt_target *target);
bool pt_target_from_json(struct pt_arena *arena, const json_t *json, struct pt_target *target,
                         struct pt_error *err);
