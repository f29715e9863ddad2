/* Faults of the env as a whole, each reported once. */
#include <inttypes.h>

#include "ptpack/platform/libraries.h"
#include "ptpack/platform/queries.h"
#include "ptpack/platform/sysroots.h"
#include "ptpack/system/folders.h"
#include "rules.h"

static void refuse_env(struct pt_rule_context *context, const struct pt_object *example,
                       const char *message, unsigned ways_out)
{
    struct pt_finding finding = {
        .severity = PT_SEVERITY_ERROR,
        .file = example->path,
        .package = example->package,
        .message = message,
        .detail = "So is the rest of the env.",
        .ways_out = ways_out,
        .is_of_whole_env = true,
    };
    pt_add_finding(context, &finding);
}

void pt_rule_env_architecture(struct pt_rule_context *context)
{
    const struct pt_needs *needs = context->needs;
    const char *arch = context->target->arch;
    if (!arch || !needs->arch || !needs->objects.count || pt_equal(arch, needs->arch))
        return;
    refuse_env(context, context->python ? context->python : needs->objects.items[0],
               pt_format(context->arena, "is for the %s architecture, but the target is %s",
                         needs->arch, arch),
               PT_WAY_RECREATE);
}

static bool needs_hosts_glibc(const struct pt_object *object)
{
    pt_each(link, &object->links)
        if (!link->provider && pt_is_glibc_library(link->name))
            return true;
    return false;
}

void pt_rule_env_libc(struct pt_rule_context *context)
{
    if (!context->target->is_musl)
        return;
    pt_each(object, &context->needs->objects) {
        if (needs_hosts_glibc(*object)) {
            refuse_env(context, *object, "is built for glibc, but the target has musl libc",
                       pt_way_carry_glibc(context, *object, NULL));
            return;
        }
    }
}

void pt_rule_carried_kernel(struct pt_rule_context *context)
{
    const struct pt_needs *needs = context->needs;
    const char *kernel = context->target->kernel;
    if (!needs->carried_glibc || !needs->glibc_kernel)
        return;
    pt_raise_floor(context, PT_FLOOR_KERNEL, needs->glibc_kernel, "the carried glibc");
    if (!kernel || pt_version_compare(kernel, needs->glibc_kernel) >= 0)
        return;
    struct pt_finding finding = {
        .severity = pt_error_if_sure(context, PT_FIGURE_KERNEL),
        .library = "libc.so.6",
        .version = needs->glibc_kernel,
        .message = pt_format(context->arena,
                             "the carried glibc %s needs Linux %s; the target's kernel is %s",
                             needs->carried_glibc, needs->glibc_kernel, kernel),
        .remedy = pt_laptop_advice(context,
                                   "Make the env for the target's own glibc and pack without "
                                   "--carry-glibc, or carry an older one with --carry-glibc=ROOT."),
    };
    pt_add_finding(context, &finding);
}

void pt_rule_sysroot(struct pt_rule_context *context)
{
    const struct pt_sysroot *sysroot = &context->needs->sysroot;
    const char *glibc = context->target->glibc;
    if (!sysroot->glibc || !glibc || pt_version_compare(sysroot->glibc, glibc) <= 0)
        return;
    struct pt_finding finding = {
        .severity = PT_SEVERITY_WARNING,
        .file = sysroot->file,
        .package = sysroot->package,
        .version = sysroot->glibc,
        .message =
            pt_format(context->arena, "is the compiler's sysroot, for glibc %s", sysroot->glibc),
        .detail = pt_format(context->arena,
                            "What the env's compiler builds will not start on glibc %s.", glibc),
        .ways_out = PT_WAY_OLDER_SYSROOT,
        .wanted = pt_sysroot_within(glibc),
    };
    pt_add_finding(context, &finding);
}

static bool is_in_system_folder(const char *program)
{
    return *program != '/' || pt_is_in_bin_folder(program);
}

static enum pt_severity shebang_severity(const struct pt_rule_context *context,
                                         const struct pt_shebang *shebang)
{
    bool is_likely_there = pt_target_has_program(context->target, shebang->program) == PT_UNKNOWN &&
                           is_in_system_folder(shebang->program);
    return is_likely_there || pt_shebang_is_optional(context, shebang) ? PT_SEVERITY_NOTE
                                                                       : PT_SEVERITY_WARNING;
}

/* One finding for all of the scripts that name this one's program and matter as much. */
static void judge_shebang(struct pt_rule_context *context, const struct pt_shebang *shebang)
{
    enum pt_answer answer = pt_target_has_program(context->target, shebang->program);
    if (answer == PT_YES ||
        (answer == PT_UNKNOWN && is_in_system_folder(shebang->program) && !context->knows_glibc))
        return;
    enum pt_severity severity = shebang_severity(context, shebang);
    uint64_t count = 0;
    pt_each(other, &context->needs->shebangs) {
        if (!pt_equal(other->program, shebang->program) ||
            shebang_severity(context, other) != severity)
            continue;
        if (other < shebang)
            return;
        count += other->count;
    }
    struct pt_finding finding = {
        .severity = severity,
        .file = shebang->file,
        .package = shebang->package,
        .message = pt_format(context->arena, "is a script for %s, which the target %s",
                             shebang->program, answer == PT_NO ? "lacks" : "is not known to have"),
    };
    if (count > 1)
        finding.detail = pt_format(context->arena, "The env has %" PRIu64 " such scripts.", count);
    pt_add_finding(context, &finding);
}

void pt_rule_shebangs(struct pt_rule_context *context)
{
    pt_each(shebang, &context->needs->shebangs)
        judge_shebang(context, shebang);
}
