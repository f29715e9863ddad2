/* The least that any target must have, and the packages that ask for it. */
#include <inttypes.h>
#include <string.h>

#include "context.h"
#include "ptpack/platform/libraries.h"

static const struct {
    const char *key;
    const char *family; /* of the versions that set it, or NULL */
} keys[] = {
    { "glibc", "GLIBC_" }, { "glibcxx", "GLIBCXX_" }, { "cxxabi", "CXXABI_" },
    { "libgcc", "GCC_" },  { "kernel", NULL },        { "cpu", NULL },
};

static struct pt_floor *floor_for(struct pt_rule_context *context, const char *key)
{
    pt_each(floor, &context->verdict->floor)
        if (pt_equal(floor->key, key))
            return floor;
    struct pt_floor *floor = pt_append(context->arena, &context->verdict->floor);
    floor->key = key;
    return floor;
}

static void raise_to(struct pt_rule_context *context, const char *key, const char *value,
                     const char *setter)
{
    struct pt_floor *floor = floor_for(context, key);
    int order = floor->value ? strverscmp(value, floor->value) : 1;
    if (order > 0)
        *floor = (struct pt_floor){ .key = key, .value = value };
    if (order >= 0)
        pt_push(context->arena, &floor->set_by, setter);
}

static void raise_by_version(struct pt_rule_context *context, const char *library,
                             const char *version, const char *setter)
{
    if (!pt_is_glibc_library(library) && !pt_is_compiler_runtime(library))
        return;
    for (size_t i = 0; i < PT_COUNT(keys); i++) {
        const char *number = keys[i].family ? pt_version_number(version, keys[i].family) : NULL;
        if (number)
            raise_to(context, keys[i].key, number, setter);
    }
}

void pt_floor_raise(struct pt_rule_context *context, const struct pt_object *object)
{
    const char *setter = object->package ? object->package->name : object->path;
    pt_each(link, &object->links) {
        if (link->provider || pt_link_is_provided(context, link))
            continue;
        pt_each(wanted, &link->versions)
            if (!wanted->is_weak || wanted->symbols[PT_BINDING_OPEN].count)
                raise_by_version(context, link->name, wanted->name, setter);
    }
    pt_each(symbol, &object->loose_symbols)
        raise_by_version(context, symbol->library, symbol->since, setter);
    if (!object->is_static && !context->needs->carried_glibc) {
        if (object->gates.has_relr)
            raise_to(context, "glibc", "2.36", setter);
        if (object->gates.is_misaligned && object->is_dlopened)
            raise_to(context, "glibc", "2.35", setter);
    }
    if (object->is_static && object->minimum_kernel)
        raise_to(context, "kernel", object->minimum_kernel, setter);
    if (object->gates.cpu_level > 1)
        raise_to(context, "cpu",
                 pt_format(context->arena, "x86-64-v%" PRIu64, object->gates.cpu_level), setter);
}

static size_t rank_of(const struct pt_floor *floor)
{
    size_t rank = 0;
    while (rank < PT_COUNT(keys) && !pt_equal(keys[rank].key, floor->key))
        rank++;
    return rank;
}

static int by_rank(const void *a, const void *b)
{
    return (int)rank_of(a) - (int)rank_of(b);
}

static void keep_one_of_each(pt_strings *names)
{
    size_t kept = 0;
    pt_strings_sort(names);
    pt_each(name, names)
        if (!kept || !pt_equal(*name, names->items[kept - 1]))
            names->items[kept++] = *name;
    names->count = kept;
}

void pt_floor_settle(struct pt_rule_context *context)
{
    const struct pt_needs *needs = context->needs;
    if (needs->carried_glibc && needs->glibc_kernel)
        raise_to(context, "kernel", needs->glibc_kernel, "the carried glibc");
    pt_sort(&context->verdict->floor, by_rank);
    pt_each(floor, &context->verdict->floor)
        keep_one_of_each(&floor->set_by);
}
