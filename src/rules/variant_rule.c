/* Libraries that lie only in folders which some hosts search: glibc-hwcaps/, $PLATFORM, $LIB. */
#include "findings.h"
#include "host.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/queries.h"
#include "requirements.h"
#include "rules.h"

#define FIRST_LOADER_WITH_HASWELL "2.26"

static bool is_under_lib(const struct pt_link *link)
{
    return pt_equal(link->variant, PT_LIB_64) || pt_equal(link->variant, PT_LIB_MULTIARCH);
}

static struct pt_finding finding_for(const struct pt_rule_context *context,
                                     const struct pt_object *object, const struct pt_link *link,
                                     enum pt_answer searches)
{
    struct pt_finding finding = pt_finding_on(
        context, object, searches == PT_NO ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING,
        pt_format(context->arena, "needs %s, but the target's loader %s look in the folder of %s",
                  link->name, searches == PT_NO ? "does not" : "may not", link->provider->path));
    finding.library = link->name;
    return finding;
}

static bool has_own_copy(const struct pt_rule_context *context, const struct pt_object *object,
                         const struct pt_link *link)
{
    struct pt_link from_host = *link;
    from_host.provider = NULL;
    pt_each(wanted, &link->versions)
        if (!wanted->is_weak && pt_host_has_version(context, &from_host, wanted->name) == PT_NO)
            return false;
    return pt_host_has_library(context, object, &from_host) == PT_YES;
}

/* Judged alone: the load that made this link found no plain copy with its own meaning of $LIB. */
static void judge_lib(struct pt_rule_context *context, const struct pt_object *object,
                      const struct pt_link *link)
{
    enum pt_answer answer = pt_lib_means(context->needs, context->target, link->variant);
    if (answer == PT_YES)
        return;
    struct pt_finding finding = finding_for(context, object, link, answer);
    if (has_own_copy(context, object, link)) {
        finding.severity = PT_SEVERITY_WARNING;
        finding.detail = "It would take the target's own copy, of which only versions are judged.";
        finding.ways_out = 0;
    }
    finding.remedy =
        "$LIB is lib64, or lib/ARCH-linux-gnu on Debian and Ubuntu: supply both folders.";
    pt_add_finding(context, &finding);
}

/*
 * The other rules take a library that is found nowhere for one that the laptop does without. That
 * does not follow where only one meaning of $LIB lacks it.
 */
static void judge_lacked(struct pt_rule_context *context, const struct pt_object *object,
                         const struct pt_link *link)
{
    if (link->laptop_path || link->obstacle || pt_is_glibc_library(link->name) ||
        pt_is_compiler_runtime(link->name) || pt_is_driver_library(link->name) ||
        pt_link_is_provided(context, link) || has_own_copy(context, object, link))
        return;
    const char *meaning = pt_equal(link->lib, PT_LIB_64) ? PT_LIB_64 : "lib/ARCH-linux-gnu";
    struct pt_finding finding =
        pt_finding_on(context, object, PT_SEVERITY_WARNING,
                      pt_format(context->arena, "needs %s, which is not found where $LIB is %s",
                                link->name, meaning));
    finding.library = link->name;
    finding.detail = "A run on a laptop whose $LIB differs does not show that it loads.";
    pt_add_finding(context, &finding);
}

static enum pt_answer target_searches(const struct pt_rule_context *context,
                                      const struct pt_link *link)
{
    unsigned long level = pt_object_hwcaps_level(link->provider);
    if (level) {
        if (pt_is_unused_hwcaps_variant(context, link->provider))
            return PT_NO;
        return context->loader ? pt_target_has_cpu_level(context, level) : PT_UNKNOWN;
    }
    /* Only an Intel CPU is ever "haswell", and a target does not tell its maker. */
    bool may_be_haswell = !pt_loader_is_before(context, FIRST_LOADER_WITH_HASWELL) &&
                          pt_target_has_cpu_level(context, 3) != PT_NO;
    if (may_be_haswell)
        return PT_UNKNOWN;
    return pt_equal(link->variant, "haswell") ? PT_NO : PT_YES;
}

static void judge_variants(struct pt_rule_context *context, const struct pt_object *object,
                           const struct pt_link *link)
{
    enum pt_answer answer = PT_NO;
    bool has_haswell = false, has_x86_64 = false;
    bool has_plain_link = false, lacks_plain_copy = false;
    const struct pt_link *first = NULL;
    pt_each(other, &object->links) {
        if (!pt_equal(other->name, link->name) || is_under_lib(other))
            continue;
        if (!other->variant || !other->provider) {
            has_plain_link = true;
            continue;
        }
        if (!pt_equal(other->lib, link->lib))
            continue;
        lacks_plain_copy |= other->lacks_plain_copy;
        first = first ? first : other;
        has_haswell |= pt_equal(other->variant, "haswell");
        has_x86_64 |= pt_equal(other->variant, "x86_64");
        enum pt_answer searches = target_searches(context, other);
        if (answer != PT_YES && searches != PT_NO)
            answer = searches;
    }
    if (link != first || (has_plain_link && !lacks_plain_copy) || (has_haswell && has_x86_64))
        return;

    bool is_hwcaps = pt_object_hwcaps_level(link->provider) > 0;
    if (is_hwcaps) {
        pt_require_loader(context, object, "2.33");
        pt_require(context, object, PT_FLOOR_CPU, link->variant);
    }
    /* With no target, the floor has said it. */
    if (answer == PT_YES || (is_hwcaps && !context->knows_glibc))
        return;
    struct pt_finding finding = finding_for(context, object, link, answer);
    finding.remedy = is_hwcaps ? "Put a build for any CPU beside the folder glibc-hwcaps."
                               : "$PLATFORM is x86_64 or haswell, by the CPU: supply both folders.";
    pt_add_finding(context, &finding);
}

static bool has_link_for_target(const struct pt_rule_context *context,
                                const struct pt_object *object, const char *name)
{
    pt_each(link, &object->links)
        if (pt_equal(link->name, name) &&
            pt_lib_may_mean(context->needs, context->target, link->lib))
            return true;
    return false;
}

void pt_rule_variant_library(struct pt_rule_context *context, const struct pt_object *object)
{
    pt_each(link, &object->links) {
        /* A file that only the other meaning of $LIB leads to may still be opened by name. */
        if (!pt_lib_may_mean(context->needs, context->target, link->lib) &&
            (!link->provider || has_link_for_target(context, object, link->name)))
            continue;
        if (!link->provider && link->lib)
            judge_lacked(context, object, link);
        else if (link->provider && is_under_lib(link))
            judge_lib(context, object, link);
        else if (link->provider && link->variant)
            judge_variants(context, object, link);
    }
}
