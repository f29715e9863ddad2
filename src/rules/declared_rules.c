/* What packages declare, and what a file's origin suggests, where ELF headers say nothing. */
#include <inttypes.h>

#include "findings.h"
#include "ptpack/platform/cuda.h"
#include "requirements.h"
#include "rules.h"

static struct pt_finding finding_on_package(const struct pt_declared *declared,
                                            enum pt_severity severity, const char *message)
{
    return (struct pt_finding){
        .severity = severity,
        .file = declared->file,
        .package = declared->package,
        .message = message,
        .ways_out = severity == PT_SEVERITY_ERROR ? PT_WAY_ALLOW : 0,
    };
}

void pt_rule_operating_system(struct pt_rule_context *context)
{
    const char *system = context->needs->other_system;
    if (system) {
        struct pt_finding finding = {
            .severity = PT_SEVERITY_ERROR,
            .message = pt_format(context->arena, "it is an env for %s, not for Linux", system),
            .ways_out = PT_WAY_RECREATE,
            .is_of_whole_env = true,
        };
        pt_add_finding(context, &finding);
        return;
    }
    pt_each(declared, &context->needs->declared) {
        if (!declared->system)
            continue;
        struct pt_finding finding = finding_on_package(
            declared, PT_SEVERITY_ERROR,
            pt_format(context->arena, "is of a build for %s, not for Linux", declared->system));
        finding.remedy = "Replace that package with its build for Linux.";
        pt_add_finding(context, &finding);
    }
}

void pt_rule_declared_cpu_level(struct pt_rule_context *context)
{
    unsigned level = context->target->cpu_level;
    pt_each(declared, &context->needs->declared) {
        if (declared->cpu_level <= 1)
            continue;
        const char *needed = pt_format(context->arena, "x86-64-v%" PRIu64, declared->cpu_level);
        pt_raise_floor(context, PT_FLOOR_CPU, needed,
                       declared->package ? declared->package->name : declared->file);
        enum pt_answer answer = pt_target_has_cpu_level(context, declared->cpu_level);
        if (answer == PT_YES)
            continue;
        const char *message =
            pt_format(context->arena, "is of a build for CPUs of level %s; the target's is %s",
                      needed, level ? pt_format(context->arena, "v%u", level) : "unknown");
        struct pt_finding finding = finding_on_package(
            declared, answer == PT_NO ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING, message);
        finding.version = needed;
        finding.ways_out |= PT_WAY_LOWER_CPU_LEVEL;
        if (answer == PT_UNKNOWN)
            finding.remedy = "Check against a profile from `ptunpack probe` on a compute node.";
        pt_add_finding(context, &finding);
    }
}

static void note_declared(struct pt_rule_context *context, const struct pt_declared *declared,
                          const char *name, const char *needed, const char *has)
{
    if (!needed || !has || pt_version_compare(needed, has) <= 0)
        return;
    struct pt_finding finding = finding_on_package(
        declared, PT_SEVERITY_NOTE,
        pt_format(context->arena, "is of a package that declares %s >=%s; the target has %s", name,
                  needed, has));
    finding.version = needed;
    pt_add_finding(context, &finding);
}

/* Packages often declare more than their code needs, and other rules judge the code. */
void pt_rule_declared_version(struct pt_rule_context *context)
{
    const char *driver = context->target->driver;
    const struct pt_cuda_release *release = driver ? pt_cuda_release_of_driver(driver) : NULL;
    pt_each(declared, &context->needs->declared) {
        note_declared(context, declared, "__glibc", declared->glibc, context->loader);
        note_declared(context, declared, "__cuda", declared->cuda, release ? release->cuda : NULL);
    }
}

/* -march=native leaves no mark in a file, and its first newer instruction kills the job. */
void pt_rule_built_for_laptop(struct pt_rule_context *context, const struct pt_object *object)
{
    uint64_t laptop = context->needs->laptop_cpu_level;
    unsigned level = context->target->cpu_level;
    if (!object->is_built_here || object->is_from_system || !level || level >= laptop)
        return;
    if (pt_object_is_new(context, object))
        return;
    /* cpu-level refuses one that says what it needs. */
    if (object->gates.cpu_level > level)
        return;
    struct pt_finding finding = pt_finding_on(
        context, object, PT_SEVERITY_WARNING,
        pt_format(context->arena,
                  "may have been built for the laptop's CPU, of level x86-64-v%" PRIu64
                  "; the target's is v%u",
                  laptop, level));
    finding.remedy =
        pt_format(context->arena,
                  "If it was built with -march=native or the like, build it again with "
                  "-march=x86-64%s.",
                  level > 1 ? pt_format(context->arena, "-v%u", level) : "");
    pt_add_finding(context, &finding);
}
