#include "ways_out.h"

#include "findings.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/releases.h"
#include "ptpack/platform/sysroots.h"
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

/* The carried loader is only ever started by one of the env's dynamic programs. */
static bool would_use_carried(const struct pt_rule_context *context, const struct pt_object *object)
{
    return !object->is_static && (context->has_dynamic_program || context->needs->carried_glibc);
}

static bool laptop_glibc_serves(const struct pt_rule_context *context,
                                const struct pt_object *object, const char *release)
{
    const struct pt_needs *needs = context->needs;
    const struct pt_target *target = context->target;
    if (!needs->laptop_glibc || needs->carried_glibc || !would_use_carried(context, object))
        return false;
    if (release && pt_version_compare(needs->laptop_glibc, release) < 0)
        return false;
    if (target->kernel && needs->glibc_kernel &&
        pt_version_compare(target->kernel, needs->glibc_kernel) < 0)
        return false;
    if (target->cpu_level && target->cpu_level < needs->glibc_cpu_level)
        return false;
    return laptop_glibc_satisfies(object);
}

/* The highest release among `release` and the versions that the file asks for; NULL if none. */
static const char *glibc_needed(struct pt_arena *arena, const struct pt_object *object,
                                const char *release)
{
    pt_strings versions = { 0 };
    if (release)
        pt_push(arena, &versions, pt_format(arena, "GLIBC_%s", release));
    pt_each(link, &object->links)
        pt_each(wanted, &link->versions)
            if (!wanted->is_weak)
                pt_push(arena, &versions, wanted->name);
    pt_each(symbol, &object->loose_symbols)
        if (symbol->since)
            pt_push(arena, &versions, symbol->since);
    return pt_highest_version(&versions, "GLIBC_");
}

static bool sysroot_serves(const struct pt_rule_context *context, const struct pt_object *object,
                           const char *release)
{
    const char *needed = glibc_needed(context->arena, object, release);
    const char *present = context->needs->carried_glibc ?: context->target->glibc;
    if (!needed || !would_use_carried(context, object))
        return false;
    return (!present || pt_version_compare(needed, present) > 0) &&
           pt_sysroot_to_carry(context->needs->arch, needed, context->target);
}

unsigned pt_way_carry_glibc(const struct pt_rule_context *context, const struct pt_object *object,
                            const char *release)
{
    if (laptop_glibc_serves(context, object, release))
        return PT_WAY_CARRY_GLIBC;
    return sysroot_serves(context, object, release) ? PT_WAY_CARRY_SYSROOT : 0;
}

unsigned pt_ways_around_glibc(const struct pt_rule_context *context, const struct pt_object *object)
{
    return pt_way_carry_glibc(context, object, NULL) | PT_WAY_OLDER_BUILD;
}

void pt_offer_laptop_copy(const struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link, struct pt_finding *finding)
{
    if (!link->laptop_path || pt_is_driver_library(link->name))
        return;
    if (link->laptop_glibc && pt_loader_is_before(context, link->laptop_glibc)) {
        /* The system's libraries come along with glibc; private ones must be asked for. */
        unsigned carry = laptop_glibc_serves(context, object, NULL) ? PT_WAY_CARRY_GLIBC : 0;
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
