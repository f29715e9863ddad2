#include "findings.h"
#include "ptpack/platform/cuda.h"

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

static const char *how_it_is_loaded(const struct pt_object *object)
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
        .detail = severity == PT_SEVERITY_ERROR ? how_it_is_loaded(object) : NULL,
        .chain = chain_to(context->arena, object),
        .ways_out =
            severity == PT_SEVERITY_ERROR && object->load != PT_ROLE_PYTHON ? PT_WAY_ALLOW : 0,
    };
}

struct pt_finding pt_finding_on_gpu_file(const struct pt_gpu_file *file, enum pt_severity severity,
                                         const char *message)
{
    return (struct pt_finding){
        .severity = severity,
        .file = file->path,
        .package = file->package,
        .message = message,
        .ways_out = PT_WAY_ALLOW,
    };
}

const char *pt_gpu_driver_cause(const struct pt_rule_context *context,
                                const struct pt_gpu_file *file)
{
    const char *driver = context->target->driver;
    const char *lowest = file->code.cuda ? pt_cuda_lowest_driver(file->code.cuda) : NULL;
    if (!driver || !lowest || pt_driver_reaches(driver, lowest))
        return NULL;
    return pt_format(context->arena, "a driver before %s", lowest);
}

const char *pt_off_path_detail(const struct pt_rule_context *context, const struct pt_link *link)
{
    if (!link->namesake)
        return NULL;
    return pt_format(context->arena, "The env has %s, but off its search path.", link->namesake);
}

const char *pt_laptop_advice(const struct pt_rule_context *context, const char *advice)
{
    if (!advice || !context->target->is_this_host)
        return advice;
    return pt_format(context->arena, "On the laptop: %s", advice);
}

void pt_add_finding(struct pt_rule_context *context, const struct pt_finding *finding)
{
    struct pt_arena *arena = context->arena;
    pt_findings *findings = &context->verdict->findings;
    const char *key =
        pt_format(arena, "%s %s", finding->file ? finding->file : "", finding->message);
    size_t *index = pt_table_get(&context->finding_indexes, key);
    if (!index) {
        index = pt_new(arena, size_t);
        *index = findings->count;
        pt_table_put(arena, &context->finding_indexes, key, index);
        struct pt_finding *added = pt_append(arena, findings);
        *added = *finding;
        added->rule = context->rule;
        added->symbols = (pt_strings){ 0 };
    }

    struct pt_finding *kept = &findings->items[*index];
    pt_each(symbol, &finding->symbols) {
        const char *symbol_key = pt_format(arena, "%zu %s", *index, *symbol);
        if (pt_table_get(&context->listed_symbols, symbol_key))
            continue;
        pt_table_put(arena, &context->listed_symbols, symbol_key, symbol_key);
        pt_push(arena, &kept->symbols, *symbol);
    }
    if (finding->severity > kept->severity) {
        kept->severity = finding->severity;
        kept->ways_out = finding->ways_out;
    }
}

enum pt_severity pt_error_if_sure(const struct pt_rule_context *context, enum pt_figure figure)
{
    return (context->target->unverified & figure) ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR;
}
