/* What a rule found, and the verdict that findings add up to. */
#pragma once

#include "ptpack/format/package.h"

enum pt_severity {
    PT_SEVERITY_NOTE,
    PT_SEVERITY_WARNING,
    PT_SEVERITY_ERROR,
};

/* The ways out that would work for a finding; reports turn them into what to type. */
enum pt_way_out {
    PT_WAY_OLDER_BUILD = 1 << 0, /* a build of the package for the target's glibc */
    PT_WAY_CARRY_GLIBC = 1 << 1,
    PT_WAY_VENDOR = 1 << 2,
    PT_WAY_PROVIDED = 1 << 3,
    PT_WAY_ALLOW = 1 << 4,           /* not where the env's Python cannot start without the file */
    PT_WAY_RECREATE = 1 << 5,        /* the same env, made for Linux on the target's architecture */
    PT_WAY_LOWER_CPU_LEVEL = 1 << 6, /* a build of the package for the target's CPU */
    PT_WAY_OLDER_CUDA = 1 << 7,      /* a build of the package for the CUDA that is `wanted` */
    PT_WAY_GPU_TORCH = 1 << 8,       /* PyTorch for GPUs, for the CUDA that is `wanted`, if any */
    PT_WAY_OLDER_SYSROOT = 1 << 9,   /* the sysroot for the glibc that is `wanted` */
    PT_WAY_INSTALL = 1 << 10,        /* the Python project that is `wanted`, in the env */
    PT_WAY_ALLOW_UNLOADED = 1 << 11, /* no trace loaded the file */
    PT_WAY_CARRY_SYSROOT = 1 << 12,  /* --carry-glibc=ROOT, where the laptop's glibc cannot serve */
};

/* All but the rule, severity and message may be NULL or empty. */
struct pt_finding {
    const char *rule;
    enum pt_severity severity;
    unsigned ways_out; /* of enum pt_way_out */
    const char *file;  /* relative to the env; absolute for what a traced run took elsewhere */
    const struct pt_package *package;
    const char *library;
    const char *version;
    pt_strings symbols;
    const char *message;  /* follows the file's name: "needs GLIBC_2.27 from libm.so.6" */
    const char *detail;   /* a further sentence */
    pt_strings chain;     /* the files that lead to `file`, outermost first */
    const char *remedy;   /* the rule's own advice, offered before the ways out */
    const char *wanted;   /* what a way out is to install; see enum pt_way_out */
    const char *cause;    /* findings that share one are told as one; may be NULL */
    bool is_routine;      /* a note on how packages are usually made, which only --json lists */
    bool is_of_whole_env; /* the file is only an example */
    bool may_be_loaded;   /* going by the traces, so no waiver of --allow-unloaded holds */
    bool waived;          /* it was an error */
};

typedef PT_VEC(struct pt_finding) pt_findings;

/* The least that a target must have of one thing, and the packages that ask for that much. */
struct pt_floor {
    const char *key; /* "glibc", "glibcxx", "cxxabi", "driver", ... */
    const char *value;
    pt_strings set_by;
};

struct pt_verdict {
    pt_findings findings;
    PT_VEC(struct pt_floor) floor;
    size_t elf_count;
};

const char *pt_severity_name(enum pt_severity severity);
/* NULL if the verdict has no such floor. */
const struct pt_floor *pt_verdict_floor(const struct pt_verdict *verdict, const char *key);
/* No error is left unwaived. */
bool pt_verdict_ok(const struct pt_verdict *verdict);
json_t *pt_finding_to_json(const struct pt_finding *finding);
bool pt_finding_from_json(struct pt_arena *arena, const json_t *json, struct pt_finding *finding);
