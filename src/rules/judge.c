/*
 * The tables of rules, and the order in which they are applied, which is that of the findings.
 * Waivers store the rules' names, so those never change. doc/rules.md and doc/gpu.md list them.
 */
#include "ptpack/rules/judge.h"

#include "observations.h"
#include "rules.h"
#include "unloaded.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define RULE_ROW(type)                                                                             \
    struct {                                                                                       \
        const char *name;                                                                          \
        type *apply;                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* Each ELF file. One that fails these is not for this loader, and is judged no further. */
static const RULE_ROW(pt_file_rule) format_rules[] = {
    { "broken-elf", pt_rule_broken_elf },
    { "architecture", pt_rule_architecture },
    { "libc", pt_rule_libc },
};

/* Each library that a file needs. */
static const RULE_ROW(pt_link_rule) link_rules[] = {
    { "unusable-library", pt_rule_unusable_library },
    { "private-library", pt_rule_private_library },
    { "system-library", pt_rule_system_library },
    { "missing-library", pt_rule_missing_library },
    { "missing-library", pt_rule_library_missing_from_tree },
    { "off-path-library", pt_rule_off_path_library },
    { "provided-library", pt_rule_provided_library },
    { "provided-library", pt_rule_absent_provided_library },
    { "missing-version", pt_rule_missing_version },
    { "unknown-version", pt_rule_unknown_version },
    { "unversioned-library", pt_rule_unversioned_library },
    { "glibc-private", pt_rule_glibc_private },
    { "missing-symbol", pt_rule_missing_symbol },
    { "library-path", pt_rule_library_path },
    { "search-order", pt_rule_search_order },
};

/* Each ELF file, after its libraries. */
static const RULE_ROW(pt_file_rule) file_rules[] = {
    { "interpreter", pt_rule_interpreter },
    { "variant-library", pt_rule_variant_library },
    { "elf-abi", pt_rule_elf_abi },
    { "packed-relocations", pt_rule_relr },
    { "cpu-level", pt_rule_cpu_level },
    { "built-for-laptop", pt_rule_built_for_laptop },
    { "kernel", pt_rule_kernel },
    { "segment-alignment", pt_rule_alignment },
    { "page-size", pt_rule_page_size },
    { "executable-stack", pt_rule_executable_stack },
    { "not-loadable", pt_rule_not_loadable },
    { "static-tls", pt_rule_static_tls },
    { "unversioned-symbol", pt_rule_unversioned_symbol },
    { "undefined-symbol", pt_rule_undefined_symbol },
};

/* Once. */
static const RULE_ROW(pt_env_rule) env_rules[] = {
    { "operating-system", pt_rule_operating_system },
    { "architecture", pt_rule_env_architecture },
    { "libc", pt_rule_env_libc },
    { "kernel", pt_rule_carried_kernel },
    { "cpu-level", pt_rule_declared_cpu_level },
    { "declared-version", pt_rule_declared_version },
    { "import-order", pt_rule_import_order },
    { "sysroot", pt_rule_sysroot },
    { "unversioned-library", pt_rule_unversioned_library_floor },
    { "shebang", pt_rule_shebangs },
    { "python-variables", pt_rule_python_variables },
    { "r-variables", pt_rule_r_variables },
    { "host-library", pt_rule_host_libraries },
    { "preload", pt_rule_preloads },
    { "changed-files", pt_rule_changed_files },
    { "outside-data", pt_rule_outside_data },
    { "outside-program", pt_rule_outside_programs },
    { "network-access", pt_rule_network_access },
};

/* PyTorch, and each file with GPU code. */
static const RULE_ROW(pt_gpu_file_rule) gpu_file_rules[] = {
    { "gpu-driver", pt_rule_gpu_driver },
    { "gpu-ptx", pt_rule_gpu_ptx_floor },
    { "gpu-driver-shadowed", pt_rule_gpu_driver_shadowed },
    { "gpu-mismatch", pt_rule_gpu_mismatch },
};

/* Once, after those files. */
static const RULE_ROW(pt_env_rule) gpu_env_rules[] = {
    { "gpu-unknown", pt_rule_gpu_unknown_toolkit },
    { "gpu-cpu-only", pt_rule_gpu_cpu_only },
};

/* Each file's images on each of the target's GPUs. */
static const RULE_ROW(pt_gpu_image_rule) gpu_image_rules[] = {
    { "gpu-unknown", pt_rule_gpu_unknown_image },
    { "gpu-no-image", pt_rule_gpu_no_image },
    { "gpu-ptx", pt_rule_gpu_ptx },
    { "gpu-partial", pt_rule_gpu_partial },
};

/* Each of the target's GPUs, after its images. */
static const RULE_ROW(pt_gpu_rule) gpu_rules[] = {
    { "gpu-unknown", pt_rule_gpu_unknown_model },
    { "gpu-no-image", pt_rule_gpu_torch_toolkit },
};

/* Applies each rule of a table to the arguments that follow it. */
#define APPLY(context, table, ...)                                                                 \
    do {                                                                                           \
        for (size_t row_ = 0; row_ < PT_COUNT(table); row_++) {                                    \
            (context)->rule = (table)[row_].name;                                                  \
            (table)[row_].apply(context, ##__VA_ARGS__);                                           \
        }                                                                                          \
    } while (0)

static void judge_file(struct pt_rule_context *context, const struct pt_object *object)
{
    APPLY(context, format_rules, object);
    if (object->defect || object->other_arch || pt_object_is_musl(object))
        return;
    /* Rule by rule, so that a file's findings of one kind stay together. */
    for (size_t row = 0; row < PT_COUNT(link_rules); row++) {
        context->rule = link_rules[row].name;
        pt_each(link, &object->links)
            if (!link->provider || !pt_is_unused_hwcaps_variant(context, link->provider))
                link_rules[row].apply(context, object, link);
    }
    APPLY(context, file_rules, object);
}

static void judge_opened(struct pt_rule_context *context, const struct pt_opened_library *opened)
{
    const struct pt_object opener = pt_opener_of(opened);
    pt_findings *findings = &context->verdict->findings;
    size_t first = findings->count;
    APPLY(context, link_rules, &opener, &opened->link);
    for (size_t i = first; i < findings->count; i++)
        pt_explain_opened(context, opened, &findings->items[i]);
}

static void judge_gpu_stack(struct pt_rule_context *context)
{
    const struct pt_gpu_stack *stack = &context->needs->gpu;
    const struct pt_gpu_file torch = pt_torch_as_file(&stack->torch);
    APPLY(context, gpu_file_rules, &torch);
    pt_each(file, &stack->files)
        APPLY(context, gpu_file_rules, file);
    APPLY(context, gpu_env_rules);

    const pt_gpus gpus = pt_gpus_to_judge(context->arena, stack, context->target);
    pt_each(gpu, &gpus) {
        const pt_gpu_coverages coverages = pt_gpu_coverage_of_files(context->arena, stack, gpu);
        pt_each(coverage, &coverages)
            APPLY(context, gpu_image_rules, gpu, coverage);
        APPLY(context, gpu_rules, gpu);
    }
}

static void find_programs(struct pt_rule_context *context)
{
    pt_each(object, &context->needs->objects) {
        context->has_dynamic_program |= (*object)->interpreter != NULL;
        if ((*object)->role == PT_ROLE_PYTHON)
            context->python = *object;
        if ((*object)->role != PT_ROLE_PROGRAM)
            continue;
        pt_each(scope, &(*object)->scopes)
            pt_each(name, scope)
                pt_table_put(context->arena, &context->program_libraries, *name, *name);
    }
}

void pt_judge(struct pt_arena *arena, const struct pt_needs *needs, const struct pt_target *target,
              const struct pt_policy *policy, struct pt_verdict *verdict)
{
    *verdict = (struct pt_verdict){ .elf_count = needs->elf_count };
    struct pt_rule_context context = {
        .arena = arena,
        .needs = needs,
        .policy = policy,
        .verdict = verdict,
    };
    pt_context_set_target(&context, target);
    find_programs(&context);
    pt_find_optional_parts(&context);

    pt_each(object, &needs->objects)
        if (!pt_is_unused_hwcaps_variant(&context, *object))
            judge_file(&context, *object);
    pt_each(opened, &needs->traced.opened)
        judge_opened(&context, opened);
    APPLY(&context, env_rules);
    pt_judge_observations(&context);
    judge_gpu_stack(&context);
    pt_note_what_was_loaded(&context);
    pt_sort_floor(&context);
}
