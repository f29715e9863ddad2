#include "ways_out.h"

#include "findings.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/path.h"

static bool laptop_glibc_satisfies(const struct pt_object *object)
{
    pt_each(link, &object->links) {
        if (!pt_is_glibc_library(link->name))
            continue;
        if (!link->provider && !link->laptop_path)
            return false;
        pt_each(wanted, &link->versions)
            if (wanted->is_absent && !wanted->is_weak)
                return false;
    }
    return true;
}

unsigned pt_way_carry_glibc(const struct pt_rule_context *context, const struct pt_object *object)
{
    const struct pt_needs *needs = context->needs;
    if (!needs->laptop_glibc || needs->carried_glibc)
        return 0;
    /* The carried loader is only ever started by one of the env's dynamic programs. */
    if (object->is_static || !context->has_dynamic_program)
        return 0;
    const char *kernel = context->target->kernel;
    if (kernel && needs->glibc_kernel && pt_version_compare(kernel, needs->glibc_kernel) < 0)
        return 0;
    return laptop_glibc_satisfies(object) ? PT_WAY_CARRY_GLIBC : 0;
}

unsigned pt_ways_around_glibc(const struct pt_rule_context *context, const struct pt_object *object)
{
    return pt_way_carry_glibc(context, object) | PT_WAY_OLDER_BUILD;
}

void pt_offer_laptop_copy(const struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link, struct pt_finding *finding)
{
    if (!link->laptop_path || pt_is_driver_library(link->name))
        return;
    if (link->laptop_glibc && pt_loader_is_before(context, link->laptop_glibc)) {
        /* The system's libraries come along with glibc; private ones must be asked for. */
        unsigned carry = pt_way_carry_glibc(context, object);
        finding->ways_out |= carry && link->is_private ? carry | PT_WAY_VENDOR : carry;
    } else if (pt_link_is_vital(object, link)) {
        finding->ways_out |= PT_WAY_VENDOR;
    } else {
        /* A bare --vendor would leave it behind. */
        finding->remedy = pt_laptop_advice(
            context, pt_format(context->arena, "Bring the library along: pack with --vendor=%s",
                               pt_shell_quote(context->arena, pt_path_name(link->name))));
    }
}
