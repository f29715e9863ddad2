#include "ptpack/rules/judge.h"

#include <stdlib.h>
#include <string.h>

#include "context.h"

/* The names are kept in waivers, so they never change. doc/rules.md describes each. */
static const struct {
    const char *name;
    pt_env_rule *apply;
} env_rules[] = {
    { "architecture", pt_rule_env_architecture },
    { "libc", pt_rule_env_libc },
    { "kernel", pt_rule_carried_kernel },
    { "import-order", pt_rule_import_order },
    { "sysroot", pt_rule_sysroot },
    { "shebang", pt_rule_shebangs },
    { "python-variables", pt_rule_python_variables },
};

struct file_rule {
    const char *name;
    pt_file_rule *apply;
};

/* What fails one of these is no file for this loader, and is asked nothing further. */
static const struct file_rule entry_rules[] = {
    { "broken-elf", pt_rule_broken_elf },
    { "architecture", pt_rule_architecture },
    { "libc", pt_rule_libc },
};

static const struct file_rule file_rules[] = {
    { "interpreter", pt_rule_interpreter },
    { "elf-abi", pt_rule_elf_abi },
    { "packed-relocations", pt_rule_relr },
    { "cpu-level", pt_rule_cpu_level },
    { "kernel", pt_rule_kernel },
    { "segment-alignment", pt_rule_alignment },
    { "page-size", pt_rule_page_size },
    { "executable-stack", pt_rule_executable_stack },
    { "not-loadable", pt_rule_not_loadable },
    { "static-tls", pt_rule_static_tls },
    { "unversioned-symbol", pt_rule_unversioned_symbol },
    { "undefined-symbol", pt_rule_undefined_symbol },
};

static const struct {
    const char *name;
    pt_link_rule *apply;
} link_rules[] = {
    { "unusable-library", pt_rule_unusable_library },
    { "private-library", pt_rule_private_library },
    { "system-library", pt_rule_system_library },
    { "missing-library", pt_rule_missing_library },
    { "off-path-library", pt_rule_off_path_library },
    { "provided-library", pt_rule_provided_library },
    { "missing-version", pt_rule_missing_version },
    { "unknown-version", pt_rule_unknown_version },
    { "unversioned-library", pt_rule_unversioned_library },
    { "glibc-private", pt_rule_glibc_private },
    { "missing-symbol", pt_rule_missing_symbol },
    { "library-path", pt_rule_library_path },
    { "search-order", pt_rule_search_order },
};

/* The level of a glibc-hwcaps variant, which has a plain twin in the folder above; else 0. */
static unsigned long variant_level(const struct pt_object *object)
{
    const char *const folder = "/glibc-hwcaps/x86-64-v";
    const char *at = strstr(object->path, folder);
    return at ? strtoul(at + strlen(folder), NULL, 10) : 0;
}

static bool is_passed_over(const struct pt_rule_context *context, const struct pt_object *object)
{
    unsigned long level = variant_level(object);
    if (!level)
        return false;
    bool knows_variants = !pt_loader_is_before(context, "2.33") || context->machine->lenient_loader;
    return !knows_variants || (context->machine->cpu_level && context->machine->cpu_level < level);
}

static void apply(struct pt_rule_context *context, const struct pt_object *object,
                  const struct file_rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        context->rule = rules[i].name;
        rules[i].apply(context, object);
    }
}

static void judge_file(struct pt_rule_context *context, const struct pt_object *object)
{
    apply(context, object, entry_rules, PT_COUNT(entry_rules));
    if (object->defect || object->other_arch || pt_object_is_musl(object))
        return;
    for (size_t i = 0; i < PT_COUNT(link_rules); i++) {
        context->rule = link_rules[i].name;
        pt_each(link, &object->links)
            link_rules[i].apply(context, object, link);
    }
    apply(context, object, file_rules, PT_COUNT(file_rules));
    if (!variant_level(object))
        pt_floor_raise(context, object);
}

static void learn_programs(struct pt_rule_context *context)
{
    pt_each(object, &context->needs->objects) {
        context->has_dynamic_program |= (*object)->interpreter != NULL;
        if ((*object)->role == PT_ROLE_PYTHON)
            context->python = *object;
        if ((*object)->role != PT_ROLE_PROGRAM)
            continue;
        pt_each(scope, &(*object)->scopes)
            pt_each(name, scope)
                pt_table_put(context->arena, &context->of_programs, *name, *name);
    }
}

void pt_judge(struct pt_arena *arena, const struct pt_needs *needs, const struct pt_target *target,
              const struct pt_policy *policy, struct pt_verdict *verdict)
{
    static const struct pt_target unknown;
    *verdict = (struct pt_verdict){ .elf_count = needs->elf_count };
    struct pt_rule_context context = {
        .arena = arena,
        .needs = needs,
        .machine = target ? target : &unknown,
        .policy = policy,
        .verdict = verdict,
    };
    context.fits = target && (!target->arch || pt_equal(target->arch, needs->arch));
    if (context.fits && target->glibc)
        context.target = target;
    context.loader = needs->carried_glibc ? needs->carried_glibc
                     : context.target     ? target->glibc
                                          : NULL;
    learn_programs(&context);

    pt_each(object, &needs->objects)
        if (!is_passed_over(&context, *object))
            judge_file(&context, *object);
    for (size_t i = 0; i < PT_COUNT(env_rules); i++) {
        context.rule = env_rules[i].name;
        env_rules[i].apply(&context);
    }
    pt_floor_settle(&context);
    pt_each(observation, &needs->observations)
        pt_push(arena, &verdict->findings, *observation);
}
