#include "requirements.h"

#include <stdio.h>
#include <string.h>

#include "ptpack/platform/libraries.h"

static const struct {
    const char *key;
    const char *series; /* a release is this and a number; NULL where none are searched */
} parts[] = {
    [PT_FLOOR_GLIBC] = { "glibc", "2." },     [PT_FLOOR_GLIBCXX] = { "glibcxx", "3.4." },
    [PT_FLOOR_CXXABI] = { "cxxabi", "1.3." }, [PT_FLOOR_LIBGCC] = { "libgcc", NULL },
    [PT_FLOOR_KERNEL] = { "kernel", NULL },   [PT_FLOOR_CPU] = { "cpu", NULL },
    [PT_FLOOR_DRIVER] = { "driver", NULL },
};

/* In each series, these span more than the tables in platform/ tell apart. */
enum {
    OLDEST_RELEASE = 5,
    NEWEST_RELEASE = 60,
};

void pt_raise_floor(struct pt_rule_context *context, enum pt_floor_part part, const char *value,
                    const char *set_by)
{
    const char *key = parts[part].key;
    struct pt_floor *floor = NULL;
    pt_each(known, &context->verdict->floor)
        if (pt_equal(known->key, key))
            floor = known;
    if (!floor)
        floor = pt_append(context->arena, &context->verdict->floor);

    int order = floor->value ? strverscmp(value, floor->value) : 1;
    if (order > 0)
        *floor = (struct pt_floor){ .key = key, .value = value };
    if (order >= 0)
        pt_push(context->arena, &floor->set_by, set_by);
}

void pt_require(struct pt_rule_context *context, const struct pt_object *object,
                enum pt_floor_part part, const char *value)
{
    /* An older target takes the plain copy in place of a glibc-hwcaps variant. */
    if (!pt_object_hwcaps_level(object))
        pt_raise_floor(context, part, value,
                       object->package ? object->package->name : object->path);
}

bool pt_require_loader(struct pt_rule_context *context, const struct pt_object *object,
                       const char *release)
{
    if (!context->needs->carried_glibc)
        pt_require(context, object, PT_FLOOR_GLIBC, release);
    return !pt_loader_is_before(context, release);
}

static bool require_number(struct pt_rule_context *context, const struct pt_object *object,
                           enum pt_floor_part part, const char *version, const char *family)
{
    const char *number = pt_version_number(version, family);
    if (number)
        pt_require(context, object, part, number);
    return number != NULL;
}

bool pt_require_version(struct pt_rule_context *context, const struct pt_object *object,
                        const char *soname, const char *version)
{
    if (pt_is_glibc_library(soname))
        return require_number(context, object, PT_FLOOR_GLIBC, version, "GLIBC_");
    if (!pt_is_compiler_runtime(soname))
        return false;
    return require_number(context, object, PT_FLOOR_GLIBCXX, version, "GLIBCXX_") ||
           require_number(context, object, PT_FLOOR_CXXABI, version, "CXXABI_") ||
           require_number(context, object, PT_FLOOR_LIBGCC, version, "GCC_");
}

void pt_require_first_accepted(struct pt_rule_context *context, const struct pt_object *object,
                               enum pt_floor_part part, pt_refusal_test *is_refused,
                               const void *data)
{
    char release[16];
    const struct pt_target target = {
        .arch = context->needs->arch,
        .glibc = part == PT_FLOOR_GLIBC ? release : NULL,
        .glibcxx = part == PT_FLOOR_GLIBCXX ? release : NULL,
        .cxxabi = part == PT_FLOOR_CXXABI ? release : NULL,
    };
    struct pt_rule_context on_release = *context;
    for (int number = OLDEST_RELEASE; number <= NEWEST_RELEASE; number++) {
        snprintf(release, sizeof release, "%s%d", parts[part].series, number);
        pt_context_set_target(&on_release, &target);
        if (is_refused(&on_release, object, data))
            continue;
        if (number > OLDEST_RELEASE)
            pt_require(context, object, part, pt_strdup(context->arena, release));
        return;
    }
}

static pt_strings without_repeats(struct pt_arena *arena, const pt_strings *names)
{
    pt_strings kept = { 0 };
    struct pt_table seen = { 0 };
    pt_each(name, names) {
        if (pt_table_get(&seen, *name))
            continue;
        pt_table_put(arena, &seen, *name, *name);
        pt_push(arena, &kept, *name);
    }
    return kept;
}

void pt_sort_floor(struct pt_rule_context *context)
{
    struct pt_verdict *verdict = context->verdict;
    const struct pt_verdict unsorted = *verdict;
    memset(&verdict->floor, 0, sizeof verdict->floor);
    for (size_t part = 0; part < PT_COUNT(parts); part++) {
        const struct pt_floor *found = pt_verdict_floor(&unsorted, parts[part].key);
        if (!found)
            continue;
        struct pt_floor floor = *found;
        floor.set_by = without_repeats(context->arena, &found->set_by);
        /* The driver's stay as they were judged, with PyTorch first. */
        if (part != PT_FLOOR_DRIVER)
            pt_strings_sort(&floor.set_by);
        pt_push(context->arena, &verdict->floor, floor);
    }
}
