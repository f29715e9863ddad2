#include "context.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/platform/libraries.h"

void pt_context_set_target(struct pt_rule_context *context, const struct pt_target *target)
{
    static const struct pt_target unknown;
    const struct pt_needs *needs = context->needs;
    context->target = target ? target : &unknown;
    context->is_same_arch = target && (!target->arch || pt_equal(target->arch, needs->arch));
    context->knows_glibc = context->is_same_arch && target->glibc;
    context->loader = needs->carried_glibc;
    if (!context->loader && context->knows_glibc)
        context->loader = context->target->glibc;
}

bool pt_loader_is_before(const struct pt_rule_context *context, const char *release)
{
    return context->loader && pt_version_compare(context->loader, release) < 0;
}

bool pt_loader_is_from(const struct pt_rule_context *context, const char *release)
{
    return context->loader && pt_version_compare(context->loader, release) >= 0;
}

bool pt_loader_needs_version_table(const struct pt_rule_context *context)
{
    return !pt_loader_is_before(context, PT_FIRST_ASSERTING_LOADER) &&
           !pt_loader_is_from(context, PT_FIRST_MENDED_LOADER);
}

bool pt_loader_is_strict(const struct pt_rule_context *context)
{
    return pt_loader_is_before(context, PT_FIRST_LENIENT_LOADER) &&
           (context->needs->carried_glibc || !context->target->lenient_loader);
}

bool pt_object_is_musl(const struct pt_object *object)
{
    pt_each(link, &object->links)
        if (!link->provider && pt_is_musl(link->name))
            return true;
    return object->interpreter && pt_is_musl(object->interpreter);
}

unsigned long pt_object_hwcaps_level(const struct pt_object *object)
{
    const char *const folder = "/glibc-hwcaps/x86-64-v";
    const char *at = strstr(object->path, folder);
    return at ? strtoul(at + strlen(folder), NULL, 10) : 0;
}
