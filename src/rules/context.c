#include "context.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/loader/tokens.h"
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

static bool has_el8_loader(const struct pt_rule_context *context)
{
    const struct pt_needs *needs = context->needs;
    return needs->carried_glibc ? needs->carried_loader_is_lenient
                                : context->target->lenient_loader;
}

bool pt_loader_is_strict(const struct pt_rule_context *context)
{
    return pt_loader_is_before(context, PT_FIRST_LENIENT_LOADER) && !has_el8_loader(context);
}

bool pt_object_is_musl(const struct pt_object *object)
{
    pt_each(link, &object->links)
        if (!link->provider && pt_is_musl(link->name))
            return true;
    return object->interpreter && pt_is_musl(object->interpreter);
}

struct pt_table pt_reached_from(struct pt_arena *arena, const pt_objects *starts)
{
    struct pt_table reached = { 0 };
    PT_VEC(const struct pt_object *) pending = { 0 };
    pt_each(start, starts)
        pt_push(arena, &pending, *start);
    while (pending.count) {
        const struct pt_object *object = pending.items[--pending.count];
        if (pt_table_get(&reached, object->path))
            continue;
        pt_table_put(arena, &reached, object->path, object);
        pt_each(link, &object->links)
            if (link->provider)
                pt_push(arena, &pending, link->provider);
    }
    return reached;
}

unsigned long pt_object_hwcaps_level(const struct pt_object *object)
{
    const char *const folder = "/" PT_HWCAPS_FOLDER "/x86-64-v";
    const char *at = strstr(object->path, folder);
    return at ? strtoul(at + strlen(folder), NULL, 10) : 0;
}

bool pt_is_unused_hwcaps_variant(const struct pt_rule_context *context,
                                 const struct pt_object *object)
{
    const struct pt_target *target = context->target;
    unsigned long level = pt_object_hwcaps_level(object);
    if (!level)
        return false;
    bool knows_variants =
        !context->loader || pt_loader_knows_hwcaps(context->loader, has_el8_loader(context));
    return !knows_variants || (target->cpu_level && target->cpu_level < level);
}

enum pt_answer pt_target_has_cpu_level(const struct pt_rule_context *context, uint64_t level)
{
    if (context->target->cpu_level)
        return level <= context->target->cpu_level ? PT_YES : PT_NO;
    /* Every x86-64 server of the last fifteen years has level 2. With no target, the floor tells.
     */
    return level <= 2 || !context->knows_glibc ? PT_YES : PT_UNKNOWN;
}
