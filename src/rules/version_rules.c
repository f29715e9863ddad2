/* Each version that a file asks of a library must be among that very library's, by name. */
#include <string.h>

#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/releases.h"
#include "ptpack/util/path.h"
#include "rules.h"

typedef PT_VEC(const struct pt_wanted *) wanted_list;

static int newest_first(const void *a, const void *b)
{
    const char *first = (*(const struct pt_wanted *const *)a)->name;
    const char *second = (*(const struct pt_wanted *const *)b)->name;
    return strverscmp(second, first);
}

/* Whether the file would get a copy from the target that the target's description covers. */
static bool gets_host_copy(const struct pt_rule_context *context, const struct pt_object *object,
                           const struct pt_link *link)
{
    if (!context->is_same_arch || !pt_link_goes_to_host(context, link))
        return false;
    /* A module will bring a provided library, in place of whatever the system has. */
    if (pt_link_is_provided(context, link))
        return pt_link_library_path_copy(context, link) || pt_link_private_copy(context, link);
    return pt_host_has_library(context, object, link) != PT_NO;
}

static wanted_list versions_with_answer(const struct pt_rule_context *context,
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
    if (is_carried) {
        finding.remedy = pt_laptop_advice(
            context,
            pt_format(context->arena,
                      "The carried glibc is only %s: name a newer one with --carry-glibc=ROOT.",
                      context->needs->carried_glibc));
        finding.ways_out |= pt_way_carry_glibc(context, object, NULL);
    } else if (provider->package) {
        finding.remedy = pt_format(context->arena, "Update %s: its copy lacks that version.",
                                   provider->package->name);
    }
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

static bool may_be_backported(const struct pt_rule_context *context,
                              const struct pt_finding *finding)
{
    pt_each(symbol, &finding->symbols)
        if (!pt_glibc_may_have_backport(context->target, finding->library, finding->version,
                                        *symbol))
            return false;
    return finding->symbols.count > 0;
}

static void refuse_for_host(struct pt_rule_context *context, const struct pt_object *object,
                            const struct pt_link *link, const struct pt_wanted *wanted)
{
    const struct pt_target_library *path_copy = pt_link_library_path_copy(context, link);
    struct pt_finding finding =
        finding_for(context, object, link, wanted, PT_SEVERITY_ERROR, link->name);
    const struct pt_target_library *private_copy = pt_link_private_copy(context, link);
    const char *own_copy = link->provider ? link->provider->path : link->namesake;
    offer_ways(context, object, link, wanted, &finding);
    if (path_copy && path_copy->path)
        finding.detail = pt_format(context->arena, "LD_LIBRARY_PATH gives it %s.", path_copy->path);
    else if (private_copy)
        finding.detail = pt_format(context->arena, "Here it gets %s.", private_copy->path);
    else if (own_copy && !link->obstacle)
        finding.detail = pt_format(
            context->arena, "The env has %s, but its search reaches the system's first.", own_copy);
    if (may_be_backported(context, &finding)) {
        finding.severity = PT_SEVERITY_WARNING;
        finding.detail = "Only EL 9.7 and later have that.";
        finding.remedy = "Check against a profile from `ptunpack probe`.";
        finding.ways_out &= ~(unsigned)PT_WAY_ALLOW;
    }
    pt_add_finding(context, &finding);
}

/* If another module loads the env's copy first, a copy that the host may have does not count. */
static bool depends_on_host_versions(const struct pt_rule_context *context,
                                     const struct pt_object *object, const struct pt_link *link)
{
    if (!gets_host_copy(context, object, link))
        return false;
    return !pt_link_relies_on_namesake(link) ||
           pt_host_has_library(context, object, link) == PT_YES;
}

struct version_need {
    const struct pt_link *link;
    const char *version;
};

static bool host_lacks_version(const struct pt_rule_context *context,
                               const struct pt_object *object, const void *data)
{
    const struct version_need *need = data;
    return depends_on_host_versions(context, object, need->link) &&
           pt_host_has_version(context, need->link, need->version) == PT_NO;
}

static void require_versions(struct pt_rule_context *context, const struct pt_object *object,
                             const struct pt_link *link)
{
    if (link->provider || pt_link_is_provided(context, link))
        return;
    pt_each(wanted, &link->versions) {
        if (wanted->is_weak ||
            pt_require_version(context, object, pt_path_name(link->name), wanted->name))
            continue;
        /* The tables also date names such as GLIBC_ABI_DT_RELR, CXXABI_TM_1 and GOMP_5.0. */
        const struct version_need need = { link, wanted->name };
        pt_require_first_accepted(context, object, PT_FLOOR_GLIBC, host_lacks_version, &need);
        pt_require_first_accepted(context, object, PT_FLOOR_GLIBCXX, host_lacks_version, &need);
        pt_require_first_accepted(context, object, PT_FLOOR_CXXABI, host_lacks_version, &need);
    }
}

void pt_rule_missing_version(struct pt_rule_context *context, const struct pt_object *object,
                             const struct pt_link *link)
{
    require_versions(context, object, link);
    if (depends_on_host_versions(context, object, link)) {
        wanted_list missing = versions_with_answer(context, link, PT_NO);
        pt_each(wanted, &missing)
            refuse_for_host(context, object, link, *wanted);
    } else if (link->provider && !pt_link_library_path_copy(context, link)) {
        pt_each(wanted, &link->versions)
            if (wanted->is_absent && !wanted->is_weak)
                refuse_for_provider(context, object, link, wanted);
    }
}

void pt_rule_unknown_version(struct pt_rule_context *context, const struct pt_object *object,
                             const struct pt_link *link)
{
    /* If the library itself may be absent, the finding on that is enough. */
    if (!context->knows_glibc || !gets_host_copy(context, object, link) ||
        pt_is_driver_library(link->name) || pt_host_has_library(context, object, link) != PT_YES)
        return;
    wanted_list unknown = versions_with_answer(context, link, PT_UNKNOWN);
    if (!unknown.count)
        return;
    struct pt_finding finding = finding_for(
        context, object, link, unknown.items[0], PT_SEVERITY_WARNING,
        pt_format(context->arena, "%s, which the target is not known to have", link->name));
    if (!context->target->probed)
        finding.remedy = "Check against a profile from `ptunpack probe`.";
    pt_add_finding(context, &finding);
}

static bool asks_versions_in_vain(const struct pt_link *link)
{
    return link->provider && link->provider->lacks_version_table && link->versions.count;
}

/* The oldest loaders accept such a library too, so this waits for the other rules' floor. */
void pt_rule_unversioned_library_floor(struct pt_rule_context *context)
{
    const struct pt_floor *floor = pt_verdict_floor(context->verdict, "glibc");
    if (!floor || pt_version_compare(floor->value, PT_FIRST_ASSERTING_LOADER) < 0)
        return;
    pt_each(object, &context->needs->objects)
        pt_each(link, &(*object)->links)
            if (asks_versions_in_vain(link))
                pt_require_loader(context, *object, PT_FIRST_MENDED_LOADER);
}

void pt_rule_unversioned_library(struct pt_rule_context *context, const struct pt_object *object,
                                 const struct pt_link *link)
{
    if (!asks_versions_in_vain(link) || pt_link_library_path_copy(context, link) ||
        !pt_loader_needs_version_table(context))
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
