/* What every rule is given: the env's needs, the target, and the verdict so far. */
#pragma once

#include "ptpack/format/needs.h"
#include "ptpack/format/policy.h"
#include "ptpack/format/target.h"
#include "ptpack/util/table.h"

/* The first glibc whose loader searches on after the library that a versioned reference names. */
#define PT_FIRST_LENIENT_LOADER "2.30"
/* From the first up to the second, loaders stop when a library has no version tables. */
#define PT_FIRST_ASSERTING_LOADER "2.18"
#define PT_FIRST_MENDED_LOADER "2.41"

struct pt_rule_context {
    struct pt_arena *arena;
    const struct pt_needs *needs;
    const struct pt_policy *policy;

    const struct pt_target *target; /* if none is named, one of which nothing is known */
    bool is_same_arch;              /* a target is named, and is not of another architecture */
    bool knows_glibc;               /* that, and its glibc is known */
    const char *loader;             /* the release of the loader that would run, or NULL */

    bool has_dynamic_program;
    const struct pt_object *python;    /* may be NULL */
    struct pt_table program_libraries; /* the SONAMEs that any program takes from the target */
    struct pt_table standard_files;    /* by path: those that only a standard library leads to */
    struct pt_table plug_in_files;     /* likewise for packages' plug-ins */
    struct pt_table linked_packages;   /* by name: those whose libraries other packages link to */

    const char *rule; /* the name of the rule being applied */
    struct pt_verdict *verdict;
    struct pt_table finding_indexes; /* by file and message */
    struct pt_table listed_symbols;  /* by the finding's index and the symbol */
};

/* The target may be NULL. */
void pt_context_set_target(struct pt_rule_context *context, const struct pt_target *target);

/* Both are false if the loader is not known. */
bool pt_loader_is_before(const struct pt_rule_context *context, const char *release);
bool pt_loader_is_from(const struct pt_rule_context *context, const char *release);
/* It gives up a symbol on reaching the library that the reference names. */
bool pt_loader_is_strict(const struct pt_rule_context *context);
/* It stops at a failed assertion when asked for a version of a library with no version tables. */
bool pt_loader_needs_version_table(const struct pt_rule_context *context);

/* By path: the files, and all that they link to. */
struct pt_table pt_reached_from(struct pt_arena *arena, const pt_objects *starts);
bool pt_object_is_musl(const struct pt_object *object);
/* The x86-64 level of a glibc-hwcaps variant, which has a plain copy two folders up; else 0. */
unsigned long pt_object_hwcaps_level(const struct pt_object *object);

/* Whether the target's loader would pass over it, and take the plain copy. */
bool pt_is_unused_hwcaps_variant(const struct pt_rule_context *context,
                                 const struct pt_object *object);
/* PT_YES also where there is no telling and no cause to ask. */
enum pt_answer pt_target_has_cpu_level(const struct pt_rule_context *context, uint64_t level);
