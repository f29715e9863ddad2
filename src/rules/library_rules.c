/* Libraries that are not found in the bundle. At most one of these rules speaks of a link. */
#include "context.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/path.h"

enum standing {
    SUPPLIED,
    PROVIDED,
    UNUSABLE,
    OFF_PATH,
    PRIVATE,
    SYSTEM,
    NOWHERE,
};

static enum pt_answer presence(const struct pt_rule_context *context,
                               const struct pt_object *object, const struct pt_link *link)
{
    return context->target ? pt_host_has_library(context, object, link) : PT_UNKNOWN;
}

static enum standing standing_of(const struct pt_rule_context *context,
                                 const struct pt_object *object, const struct pt_link *link)
{
    if (link->provider)
        return SUPPLIED;
    if (!pt_link_goes_to_host(context, link))
        return UNUSABLE;
    if (pt_link_is_provided(context, link))
        return PROVIDED;
    bool is_basic = pt_is_glibc_library(link->name) || pt_is_compiler_runtime(link->name);
    if (presence(context, object, link) == PT_YES || (is_basic && !context->target))
        return SUPPLIED;
    if (link->obstacle)
        return UNUSABLE;
    if (pt_link_relies_on_namesake(link) && object->load != PT_ROLE_PYTHON)
        return OFF_PATH;
    if (link->is_private && !is_basic && pt_link_is_vital(object, link))
        return PRIVATE;
    /* This laptop's libraries say nothing about an env for another architecture. */
    return link->laptop_path || is_basic || !context->needs->laptop_glibc ? SYSTEM : NOWHERE;
}

static struct pt_finding finding_for(const struct pt_rule_context *context,
                                     const struct pt_object *object, const struct pt_link *link,
                                     enum pt_severity severity, const char *clause)
{
    const char *message = pt_format(context->arena, "needs %s%s", link->name, clause);
    struct pt_finding finding = pt_finding_on(context, object, severity, message);
    finding.library = pt_path_name(link->name);
    return finding;
}

static const char *lack_of(enum pt_answer answer)
{
    return answer == PT_NO ? "the target lacks" : "the target is not known to have";
}

void pt_offer_laptop_copy(const struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link, struct pt_finding *finding)
{
    if (!link->laptop_path || pt_is_driver_library(link->name))
        return;
    if (link->laptop_glibc && pt_loader_is_before(context, link->laptop_glibc)) {
        /* The system's libraries come along with glibc; private ones must be asked for. */
        unsigned carry = pt_way_carry(context, object);
        finding->ways_out |= carry && link->is_private ? carry | PT_WAY_VENDOR : carry;
    } else if (pt_link_is_vital(object, link)) {
        finding->ways_out |= PT_WAY_VENDOR;
    } else {
        /* A bare --vendor would leave it behind. */
        finding->remedy =
            pt_format(context->arena, "Bring the library along: pack with --vendor=%s",
                      pt_shell_quote(context->arena, pt_path_name(link->name)));
    }
}

void pt_rule_unusable_library(struct pt_rule_context *context, const struct pt_object *object,
                              const struct pt_link *link)
{
    if (standing_of(context, object, link) != UNUSABLE)
        return;
    const char *clause = " for its versions, but does not link to it";
    if (link->namesake)
        clause = pt_format(context->arena, ", but its search finds %s, which is %s", link->namesake,
                           link->obstacle == PT_OBSTACLE_OTHER_ARCH ? "for another architecture"
                                                                    : "no shared library");
    /* The loader passes over a file for another architecture, and may yet find the system's. */
    bool may_recover = link->obstacle == PT_OBSTACLE_OTHER_ARCH && link->laptop_path &&
                       !pt_link_is_vital(object, link);
    struct pt_finding finding = finding_for(
        context, object, link, may_recover ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR, clause);
    pt_add_finding(context, &finding);
}

void pt_rule_private_library(struct pt_rule_context *context, const struct pt_object *object,
                             const struct pt_link *link)
{
    if (!link->laptop_path || standing_of(context, object, link) != PRIVATE)
        return;
    bool is_unpacking = context->policy->unpacking;
    struct pt_finding finding =
        finding_for(context, object, link, is_unpacking ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR,
                    pt_format(context->arena, " from outside the env: %s", link->laptop_path));
    finding.ways_out |= PT_WAY_PROVIDED;
    pt_offer_laptop_copy(context, object, link, &finding);
    if (is_unpacking)
        finding.remedy = "Load the module that has it, or name its folder here with --map OLD=NEW.";
    pt_add_finding(context, &finding);
}

static enum pt_severity system_severity(const struct pt_rule_context *context,
                                        const struct pt_object *object, const struct pt_link *link)
{
    bool is_vital = pt_link_is_vital(object, link);
    if (!context->target)
        return is_vital ? PT_SEVERITY_WARNING : PT_SEVERITY_NOTE;
    /* libnsl is an optional package on newer systems; the rest of glibc goes by its release. */
    bool is_basic = pt_is_compiler_runtime(link->name) ||
                    (pt_is_glibc_library(link->name) && !pt_equal(link->name, "libnsl.so.1"));
    if (is_basic)
        is_vital = presence(context, object, link) == PT_NO;
    return is_vital ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING;
}

void pt_rule_system_library(struct pt_rule_context *context, const struct pt_object *object,
                            const struct pt_link *link)
{
    if (standing_of(context, object, link) != SYSTEM)
        return;
    enum pt_severity severity = system_severity(context, object, link);
    const char *clause = context->target ? pt_format(context->arena, ", which %s",
                                                     lack_of(presence(context, object, link)))
                                         : " from the system";
    struct pt_finding finding = finding_for(context, object, link, severity, clause);
    if (link->namesake)
        finding.detail =
            pt_format(context->arena, "The env has %s, but off its search path.", link->namesake);
    if (severity == PT_SEVERITY_ERROR && pt_is_glibc_library(link->name)) {
        finding.ways_out |= pt_ways_around_glibc(context, object);
    } else if (severity == PT_SEVERITY_ERROR) {
        finding.ways_out |= PT_WAY_PROVIDED;
        pt_offer_laptop_copy(context, object, link, &finding);
    }
    pt_add_finding(context, &finding);
}

void pt_rule_missing_library(struct pt_rule_context *context, const struct pt_object *object,
                             const struct pt_link *link)
{
    if (standing_of(context, object, link) != NOWHERE)
        return;
    bool is_vital = pt_link_is_vital(object, link);
    struct pt_finding finding =
        finding_for(context, object, link, is_vital ? PT_SEVERITY_ERROR : PT_SEVERITY_NOTE,
                    ", which is missing on the laptop too");
    finding.ways_out |= is_vital ? PT_WAY_PROVIDED : 0;
    pt_add_finding(context, &finding);
}

void pt_rule_off_path_library(struct pt_rule_context *context, const struct pt_object *object,
                              const struct pt_link *link)
{
    if (standing_of(context, object, link) != OFF_PATH)
        return;
    struct pt_finding finding = finding_for(context, object, link, PT_SEVERITY_NOTE,
                                            ", which is in the env but off its search path");
    finding.detail = pt_format(context->arena, "It loads only if %s is %s.", link->namesake,
                               link->is_dlopened ? "loaded first" : "on LD_LIBRARY_PATH");
    pt_add_finding(context, &finding);
}

void pt_rule_provided_library(struct pt_rule_context *context, const struct pt_object *object,
                              const struct pt_link *link)
{
    if (standing_of(context, object, link) != PROVIDED || presence(context, object, link) == PT_YES)
        return;
    struct pt_finding finding =
        finding_for(context, object, link, PT_SEVERITY_NOTE, ", which the cluster is to provide");
    if (context->machine->is_this_host)
        finding.remedy = "Load the module that has it, or name its folder here with --map OLD=NEW.";
    pt_add_finding(context, &finding);
}
