/* Each version that a file asks of a library must be among that very library's, by name. */
#include <string.h>

#include "context.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"

typedef PT_VEC(const struct pt_wanted *) wanted_list;

static int newest_first(const void *a, const void *b)
{
    const char *first = (*(const struct pt_wanted *const *)a)->name;
    const char *second = (*(const struct pt_wanted *const *)b)->name;
    return strverscmp(second, first);
}

/* Whether the copy that the file would get on the target can be asked for its versions. */
static bool is_hosts_to_answer(const struct pt_rule_context *context,
                               const struct pt_object *object, const struct pt_link *link)
{
    if (!context->fits || !pt_link_goes_to_host(context, link))
        return false;
    /* A module will bring a provided library, in place of whatever the system has. */
    if (pt_link_is_provided(context, link))
        return pt_link_intruder(context, link) || pt_link_private_copy(context, link);
    return pt_host_has_library(context, object, link) != PT_NO;
}

static wanted_list versions_answered(const struct pt_rule_context *context,
                                     const struct pt_link *link, enum pt_answer answer)
{
    wanted_list list = { 0 };
    pt_each(wanted, &link->versions)
        if (!wanted->is_weak && pt_host_has_version(context, link, wanted->name) == answer)
            pt_push(context->arena, &list, wanted);
    pt_sort(&list, newest_first);
    return list;
}

static struct pt_finding finding_for(const struct pt_rule_context *context,
                                     const struct pt_object *object, const struct pt_link *link,
                                     const struct pt_wanted *wanted, enum pt_severity severity,
                                     const char *library)
{
    const char *message = pt_format(context->arena, "needs %s from %s", wanted->name, library);
    struct pt_finding finding = pt_finding_on(context, object, severity, message);
    finding.library = link->name;
    finding.version = wanted->name;
    for (size_t binding = 0; binding < PT_BINDING_COUNT; binding++)
        pt_each(symbol, &wanted->symbols[binding])
            pt_push(context->arena, &finding.symbols, *symbol);
    return finding;
}

static void refuse_for_provider(struct pt_rule_context *context, const struct pt_object *object,
                                const struct pt_link *link, const struct pt_wanted *wanted)
{
    const struct pt_object *provider = link->provider;
    bool is_carried = context->needs->carried_glibc && pt_is_glibc_library(link->name);
    const char *library = is_carried ? pt_format(context->arena, "the carried %s", link->name)
                                     : pt_format(context->arena, "the env's %s", provider->path);
    struct pt_finding finding =
        finding_for(context, object, link, wanted, PT_SEVERITY_ERROR, library);
    if (is_carried)
        finding.remedy = pt_format(
            context->arena, "The carried glibc is only %s: pack on a machine with a newer one.",
            context->needs->carried_glibc);
    else if (provider->package)
        finding.remedy = pt_format(context->arena, "Update %s: its copy lacks that version.",
                                   provider->package->name);
    pt_add_finding(context, &finding);
}

static void offer_ways(const struct pt_rule_context *context, const struct pt_object *object,
                       const struct pt_link *link, const struct pt_wanted *wanted,
                       struct pt_finding *finding)
{
    if (pt_is_glibc_library(link->name)) {
        finding->ways_out |= pt_ways_around_glibc(context, object);
        return;
    }
    if (pt_is_compiler_runtime(link->name))
        finding->ways_out |= PT_WAY_OLDER_BUILD;
    if (!link->provider && !wanted->is_absent)
        pt_offer_laptop_copy(context, object, link, finding);
}

static void refuse_for_host(struct pt_rule_context *context, const struct pt_object *object,
                            const struct pt_link *link, const struct pt_wanted *wanted)
{
    const struct pt_target_library *intruder = pt_link_intruder(context, link);
    struct pt_finding finding =
        finding_for(context, object, link, wanted, PT_SEVERITY_ERROR, link->name);
    const struct pt_target_library *private_copy = pt_link_private_copy(context, link);
    const char *own_copy = link->provider ? link->provider->path : link->namesake;
    offer_ways(context, object, link, wanted, &finding);
    if (intruder && intruder->path)
        finding.detail = pt_format(context->arena, "LD_LIBRARY_PATH gives it %s.", intruder->path);
    else if (private_copy)
        finding.detail = pt_format(context->arena, "Here it gets %s.", private_copy->path);
    else if (own_copy && !link->obstacle)
        finding.detail = pt_format(
            context->arena, "The env has %s, but its search reaches the system's first.", own_copy);
    pt_add_finding(context, &finding);
}

void pt_rule_missing_version(struct pt_rule_context *context, const struct pt_object *object,
                             const struct pt_link *link)
{
    if (is_hosts_to_answer(context, object, link)) {
        /* Another module loads the env's copy first, so the system's does not count. */
        if (pt_link_relies_on_namesake(link) &&
            pt_host_has_library(context, object, link) != PT_YES)
            return;
        wanted_list missing = versions_answered(context, link, PT_NO);
        pt_each(wanted, &missing)
            refuse_for_host(context, object, link, *wanted);
    } else if (link->provider && !pt_link_intruder(context, link)) {
        pt_each(wanted, &link->versions)
            if (wanted->is_absent && !wanted->is_weak)
                refuse_for_provider(context, object, link, wanted);
    }
}

void pt_rule_unknown_version(struct pt_rule_context *context, const struct pt_object *object,
                             const struct pt_link *link)
{
    /* Of a library that may not be there at all, that is enough to say. */
    if (!context->target || !is_hosts_to_answer(context, object, link) ||
        pt_is_driver_library(link->name) || pt_host_has_library(context, object, link) != PT_YES)
        return;
    wanted_list unknown = versions_answered(context, link, PT_UNKNOWN);
    if (!unknown.count)
        return;
    struct pt_finding finding = finding_for(
        context, object, link, unknown.items[0], PT_SEVERITY_WARNING,
        pt_format(context->arena, "%s, which the target is not known to have", link->name));
    if (!context->target->probed)
        finding.remedy = "Check against a profile from `ptunpack probe`.";
    pt_add_finding(context, &finding);
}

void pt_rule_unversioned_library(struct pt_rule_context *context, const struct pt_object *object,
                                 const struct pt_link *link)
{
    if (!link->provider || !link->provider->lacks_version_table || !link->versions.count ||
        pt_link_intruder(context, link) || !pt_loader_needs_version_table(context))
        return;
    struct pt_finding finding = finding_for(
        context, object, link, &link->versions.items[0],
        context->loader ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING,
        pt_format(context->arena, "%s, which has no version tables", link->provider->path));
    finding.detail = "Most loaders up to glibc 2.40 stop at a failed assertion on that.";
    pt_add_finding(context, &finding);
}

void pt_rule_glibc_private(struct pt_rule_context *context, const struct pt_object *object,
                           const struct pt_link *link)
{
    pt_each(wanted, &link->versions) {
        if (link->provider || !pt_equal(wanted->name, "GLIBC_PRIVATE"))
            continue;
        struct pt_finding finding =
            finding_for(context, object, link, wanted, PT_SEVERITY_WARNING, link->name);
        finding.detail = "That differs between builds of glibc: the file is a piece of one.";
        pt_add_finding(context, &finding);
    }
}
