#include "context.h"

#include "ptpack/platform/libraries.h"

/* Real chains have a handful of files; a damaged bundle's may be a ring. */
enum {
    LONGEST_CHAIN = 16
};

static pt_strings chain_to(struct pt_arena *arena, const struct pt_object *object)
{
    const char *inward[LONGEST_CHAIN];
    size_t count = 0;
    for (const struct pt_object *at = object->parent; at && at != object && count < LONGEST_CHAIN;
         at = at->parent)
        inward[count++] = at->path;
    pt_strings chain = { 0 };
    while (count)
        pt_push(arena, &chain, inward[--count]);
    return chain;
}

static const char *standing_of(const struct pt_object *object)
{
    if (object->load == PT_ROLE_PYTHON)
        return "The env's Python cannot start without it.";
    if (object->role == PT_ROLE_LIBRARY && !object->parent)
        return "No other file links to it, though code may load it by name.";
    return NULL;
}

struct pt_finding pt_finding_on(const struct pt_rule_context *context,
                                const struct pt_object *object, enum pt_severity severity,
                                const char *message)
{
    return (struct pt_finding){
        .severity = severity,
        .file = object->path,
        .package = object->package,
        .message = message,
        .detail = severity == PT_SEVERITY_ERROR ? standing_of(object) : NULL,
        .chain = chain_to(context->arena, object),
        .ways_out =
            severity == PT_SEVERITY_ERROR && object->load != PT_ROLE_PYTHON ? PT_WAY_ALLOW : 0,
    };
}

static void merge(struct pt_rule_context *context, const char *key, struct pt_finding *kept,
                  const struct pt_finding *finding)
{
    pt_each(symbol, &finding->symbols) {
        const char *symbol_key = pt_format(context->arena, "%s\n%s", key, *symbol);
        if (pt_table_get(&context->positions, symbol_key))
            continue;
        pt_table_put(context->arena, &context->positions, symbol_key, symbol_key);
        pt_push(context->arena, &kept->symbols, *symbol);
    }
    if (finding->severity > kept->severity) {
        kept->severity = finding->severity;
        kept->ways_out = finding->ways_out;
    }
}

void pt_add_finding(struct pt_rule_context *context, const struct pt_finding *finding)
{
    pt_findings *findings = &context->verdict->findings;
    const char *key =
        pt_format(context->arena, "%s %s", finding->file ? finding->file : "", finding->message);
    size_t *position = pt_table_get(&context->positions, key);
    if (!position) {
        position = pt_new(context->arena, size_t);
        *position = findings->count;
        pt_table_put(context->arena, &context->positions, key, position);
        struct pt_finding *added = pt_append(context->arena, findings);
        *added = *finding;
        added->rule = context->rule;
        added->symbols = (pt_strings){ 0 };
    }
    merge(context, pt_format(context->arena, "%zu", *position), &findings->items[*position],
          finding);
}

enum pt_severity pt_error_if_sure(const struct pt_rule_context *context, enum pt_figure figure)
{
    return (context->machine->unverified & figure) ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR;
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
    return !pt_loader_is_before(context, "2.18") && !pt_loader_is_from(context, "2.41");
}

bool pt_loader_is_strict(const struct pt_rule_context *context)
{
    return pt_loader_is_before(context, "2.30") &&
           (context->needs->carried_glibc || !context->machine->lenient_loader);
}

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

unsigned pt_way_carry(const struct pt_rule_context *context, const struct pt_object *object)
{
    const struct pt_needs *needs = context->needs;
    const char *kernel = context->machine->kernel;
    /* It is the programs that start on the carried loader. */
    if (!needs->laptop_glibc || needs->carried_glibc || object->is_static ||
        !context->has_dynamic_program ||
        (kernel && needs->glibc_kernel && pt_version_compare(kernel, needs->glibc_kernel) < 0))
        return 0;
    return laptop_glibc_satisfies(object) ? PT_WAY_CARRY_GLIBC : 0;
}

unsigned pt_ways_around_glibc(const struct pt_rule_context *context, const struct pt_object *object)
{
    return pt_way_carry(context, object) | PT_WAY_OLDER_BUILD;
}

bool pt_object_is_musl(const struct pt_object *object)
{
    pt_each(link, &object->links)
        if (!link->provider && pt_is_musl(link->name))
            return true;
    return object->interpreter && pt_is_musl(object->interpreter);
}
