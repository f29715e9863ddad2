/* What the loader's rules share. Each rule is a function here and a row in judge.c. */
#pragma once

#include "ptpack/format/needs.h"
#include "ptpack/format/policy.h"
#include "ptpack/format/target.h"
#include "ptpack/util/table.h"

struct pt_rule_context {
    struct pt_arena *arena;
    const struct pt_needs *needs;
    const struct pt_target *machine; /* as given, or one of which nothing is known */
    const struct pt_target *target;  /* the same if it fits and its glibc is known, else NULL */
    bool fits;                       /* the machine is not of another architecture */
    const struct pt_policy *policy;
    struct pt_verdict *verdict;
    const char *loader; /* the release of the loader that would run, or NULL */
    bool has_dynamic_program;
    const struct pt_object *python; /* may be NULL */
    struct pt_table of_programs;    /* the SONAMEs that any program takes from the target */
    const char *rule;               /* the name of the rule being applied */
    struct pt_table positions;      /* of the findings, by what they say */
};

/* A finding of the current rule on a file, with its package, chain and the way out by waiver. */
struct pt_finding pt_finding_on(const struct pt_rule_context *context,
                                const struct pt_object *object, enum pt_severity severity,
                                const char *message);
/* Adds it to the verdict; if another load gave the same, only its symbols and severity count. */
void pt_add_finding(struct pt_rule_context *context, const struct pt_finding *finding);

/* An error, unless it rests on one of these figures of the target and that is unverified. */
enum pt_severity pt_error_if_sure(const struct pt_rule_context *context, enum pt_figure figure);
bool pt_loader_is_before(const struct pt_rule_context *context, const char *release);
bool pt_loader_is_from(const struct pt_rule_context *context, const char *release);
/* It gives up a symbol on reaching the library that the reference names. */
bool pt_loader_is_strict(const struct pt_rule_context *context);
/* It stops at a failed assertion when asked for a version of a library with no version tables. */
bool pt_loader_needs_version_table(const struct pt_rule_context *context);
/* PT_WAY_CARRY_GLIBC, if the laptop's glibc would load the file on the target; else 0. */
unsigned pt_way_carry(const struct pt_rule_context *context, const struct pt_object *object);
/* That, and a build for the target's glibc. */
unsigned pt_ways_around_glibc(const struct pt_rule_context *context,
                              const struct pt_object *object);
/* Adds the ways in which the laptop's copy of a library, not glibc's, could travel and load. */
void pt_offer_laptop_copy(const struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link, struct pt_finding *finding);
bool pt_object_is_musl(const struct pt_object *object);

/* Whether --provided names the library. It cannot name glibc's. */
bool pt_link_is_provided(const struct pt_rule_context *context, const struct pt_link *link);
/* Whether the file would take the library from the target rather than from the bundle. */
bool pt_link_goes_to_host(const struct pt_rule_context *context, const struct pt_link *link);
/* The copy that LD_LIBRARY_PATH puts first for the link, or NULL. */
const struct pt_target_library *pt_link_intruder(const struct pt_rule_context *context,
                                                 const struct pt_link *link);
/* The host's copy in a folder that the link names: shared with the laptop, or mapped. Or NULL. */
const struct pt_target_library *pt_link_private_copy(const struct pt_rule_context *context,
                                                     const struct pt_link *link);
enum pt_answer pt_host_has_library(const struct pt_rule_context *context,
                                   const struct pt_object *object, const struct pt_link *link);
enum pt_answer pt_copy_has_version(const struct pt_rule_context *context,
                                   const struct pt_target_library *copy, const char *version);
enum pt_answer pt_host_has_version(const struct pt_rule_context *context,
                                   const struct pt_link *link, const char *version);
/* A scope with the libraries that the target's own copies bring along. */
pt_strings pt_host_scope(struct pt_arena *arena, const struct pt_target *target,
                         const pt_strings *scope);
typedef void pt_env_rule(struct pt_rule_context *context);
typedef void pt_file_rule(struct pt_rule_context *context, const struct pt_object *object);
typedef void pt_link_rule(struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link);

/* env_rules.c */
pt_env_rule pt_rule_env_architecture, pt_rule_env_libc, pt_rule_carried_kernel, pt_rule_sysroot,
    pt_rule_shebangs, pt_rule_python_variables;
/* gate_rules.c */
pt_file_rule pt_rule_broken_elf, pt_rule_architecture, pt_rule_libc, pt_rule_interpreter,
    pt_rule_elf_abi, pt_rule_relr, pt_rule_cpu_level, pt_rule_kernel, pt_rule_alignment,
    pt_rule_page_size, pt_rule_executable_stack, pt_rule_not_loadable, pt_rule_static_tls;
/* library_rules.c */
pt_link_rule pt_rule_unusable_library, pt_rule_private_library, pt_rule_system_library,
    pt_rule_missing_library, pt_rule_off_path_library, pt_rule_provided_library;
/* version_rules.c */
pt_link_rule pt_rule_missing_version, pt_rule_unknown_version, pt_rule_unversioned_library,
    pt_rule_glibc_private;
/* symbol_rules.c */
pt_link_rule pt_rule_missing_symbol;
pt_file_rule pt_rule_unversioned_symbol, pt_rule_undefined_symbol;
/* order_rules.c */
pt_link_rule pt_rule_library_path, pt_rule_search_order;
pt_env_rule pt_rule_import_order;

/* Raises the verdict's floor to what the file needs. */
void pt_floor_raise(struct pt_rule_context *context, const struct pt_object *object);
/* Puts the floor in order, once all files have raised it. */
void pt_floor_settle(struct pt_rule_context *context);
