/* Every rule. Each has a row in one of judge.c's tables, by what it is asked about. */
#pragma once

#include "findings.h"
#include "gpu_coverage.h"
#include "host.h"
#include "optional.h"
#include "requirements.h"
#include "ways_out.h"

typedef void pt_env_rule(struct pt_rule_context *context);
typedef void pt_file_rule(struct pt_rule_context *context, const struct pt_object *object);
typedef void pt_link_rule(struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link);
typedef void pt_gpu_file_rule(struct pt_rule_context *context, const struct pt_gpu_file *file);
typedef void pt_gpu_rule(struct pt_rule_context *context, const struct pt_gpu *gpu);
typedef void pt_gpu_image_rule(struct pt_rule_context *context, const struct pt_gpu *gpu,
                               const struct pt_gpu_coverage *coverage);

/* env_rules.c */
pt_env_rule pt_rule_env_architecture, pt_rule_env_libc, pt_rule_carried_kernel, pt_rule_sysroot,
    pt_rule_shebangs;
/* file_rules.c */
pt_file_rule pt_rule_broken_elf, pt_rule_architecture, pt_rule_libc, pt_rule_interpreter,
    pt_rule_elf_abi, pt_rule_relr, pt_rule_cpu_level, pt_rule_kernel, pt_rule_alignment,
    pt_rule_page_size, pt_rule_executable_stack, pt_rule_not_loadable, pt_rule_static_tls;
/* declared_rules.c */
pt_env_rule pt_rule_operating_system, pt_rule_declared_cpu_level, pt_rule_declared_version;
pt_file_rule pt_rule_built_for_laptop;

/* variant_rule.c */
pt_file_rule pt_rule_variant_library;

/* library_rules.c */
pt_link_rule pt_rule_unusable_library, pt_rule_private_library, pt_rule_system_library,
    pt_rule_missing_library, pt_rule_off_path_library, pt_rule_provided_library;
/* version_rules.c */
pt_link_rule pt_rule_missing_version, pt_rule_unknown_version, pt_rule_unversioned_library,
    pt_rule_glibc_private;
pt_env_rule pt_rule_unversioned_library_floor;
/* symbol_rules.c */
pt_link_rule pt_rule_missing_symbol;
pt_file_rule pt_rule_unversioned_symbol;
/* undefined_rule.c */
pt_file_rule pt_rule_undefined_symbol;
/* order_rules.c */
pt_link_rule pt_rule_library_path, pt_rule_search_order;
pt_env_rule pt_rule_import_order;
/* host_rules.c */
pt_link_rule pt_rule_library_missing_from_tree, pt_rule_absent_provided_library;
pt_env_rule pt_rule_changed_files, pt_rule_host_libraries, pt_rule_preloads,
    pt_rule_python_variables, pt_rule_r_variables;
/* trace_rules.c */
pt_env_rule pt_rule_outside_data, pt_rule_outside_programs, pt_rule_network_access;
/* Stands for the user's code, so that the rules on links can judge what it opened. */
struct pt_object pt_opener_of(const struct pt_opened_library *opened);
/* Rewords what such a rule found, and leaves the ways out that work for an opened library. */
void pt_explain_opened(const struct pt_rule_context *context,
                       const struct pt_opened_library *opened, struct pt_finding *finding);
/* gpu_rules.c */
pt_gpu_file_rule pt_rule_gpu_driver, pt_rule_gpu_driver_shadowed, pt_rule_gpu_mismatch;
pt_env_rule pt_rule_gpu_unknown_toolkit, pt_rule_gpu_cpu_only;
/* gpu_image_rules.c */
pt_gpu_image_rule pt_rule_gpu_unknown_image, pt_rule_gpu_no_image, pt_rule_gpu_ptx,
    pt_rule_gpu_partial;
pt_gpu_file_rule pt_rule_gpu_ptx_floor;
pt_gpu_rule pt_rule_gpu_unknown_model, pt_rule_gpu_torch_toolkit;
