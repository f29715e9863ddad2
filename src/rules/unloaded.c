#include "unloaded.h"

#include "host.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/path.h"

/* Each table is by path, but the last. */
struct usage {
    struct pt_table objects;
    struct pt_table loaded;
    struct pt_table for_gpu;
    struct pt_table loaded_packages;
};

static bool is_named_for_gpu(const char *path)
{
    static const char *const globs[] = {
        "*cuda*",       "*cudnn*",      "*cublas*",     "libcufft*",    "libcurand*",
        "libcusolver*", "libcusparse*", "libcupti*",    "libcutensor*", "libnv*",
        "libnpp*",      "*nccl*",       "libroc[a-r]*", "librocs[op]*", "libroct*",
        "libhip*",      "*_hip.*",      "libMIOpen*",   "ptxas",
    };
    const char *name = pt_path_name(path);
    if (pt_any_glob_matches(globs, PT_COUNT(globs), name))
        return true;
    return pt_is_gpu_library(name);
}

static bool serves_gpu(const struct pt_object *object)
{
    pt_each(link, &object->links)
        if (is_named_for_gpu(link->name))
            return true;
    return is_named_for_gpu(object->path) ||
           (object->package && pt_glob_match("*cuda*", object->package->name)) ||
           (object->package && pt_starts_with(object->package->name, "nvidia"));
}

static struct usage find_usage(const struct pt_rule_context *context)
{
    struct pt_arena *arena = context->arena;
    const struct pt_needs *needs = context->needs;
    struct usage usage = { 0 };
    pt_objects loaded = { 0 }, for_gpu = { 0 };
    pt_each(object, &needs->objects) {
        pt_table_put(arena, &usage.objects, (*object)->path, *object);
        if (serves_gpu(*object))
            pt_push(arena, &for_gpu, *object);
    }
    pt_each(file, &needs->gpu.files) {
        struct pt_object *object = pt_table_get(&usage.objects, file->path);
        if (object)
            pt_push(arena, &for_gpu, object);
    }
    pt_each(path, &needs->traced.loaded) {
        struct pt_object *object = pt_table_get(&usage.objects, *path);
        if (!object)
            continue;
        pt_push(arena, &loaded, object);
        if (object->package)
            pt_table_put(arena, &usage.loaded_packages, object->package->name, object);
    }
    /* The target may take a copy of a library that the laptop passed over. */
    usage.loaded = pt_reached_from(arena, &loaded);
    usage.for_gpu = pt_reached_from(arena, &for_gpu);
    return usage;
}

/* A finding on what a package declares names one file for all of them. */
static bool stands_for_package(const struct pt_needs *needs, const struct pt_finding *finding)
{
    if (!finding->package ||
        !(pt_equal(finding->rule, "cpu-level") || pt_equal(finding->rule, "operating-system")))
        return false;
    pt_each(declared, &needs->declared)
        if (pt_equal(declared->file, finding->file))
            return true;
    return false;
}

/* Changes the finding's ways out, and gives the sentence that says why; or NULL. */
static const char *weigh(const struct pt_rule_context *context, const struct usage *usage,
                         const struct pt_object *object, struct pt_finding *finding)
{
    const struct pt_traced *traced = &context->needs->traced;
    bool is_loaded = pt_table_get(&usage->loaded, object->path) != NULL;
    if (is_loaded) {
        finding->ways_out &= ~(unsigned)PT_WAY_ALLOW;
        finding->may_be_loaded = true;
        return "A traced run loaded it.";
    }
    if (!traced->is_complete || object->load == PT_ROLE_PYTHON)
        return NULL;
    if (stands_for_package(context->needs, finding) &&
        pt_table_get(&usage->loaded_packages, finding->package->name)) {
        finding->ways_out &= ~(unsigned)PT_WAY_ALLOW;
        finding->may_be_loaded = true;
        return "A traced run loaded files of that package.";
    }
    bool has_gpu = context->target->gpus.count || context->target->driver;
    if (has_gpu && !traced->used_gpu && pt_table_get(&usage->for_gpu, object->path)) {
        finding->may_be_loaded = true;
        return "No trace loaded it, but none used a GPU, and the target has one.";
    }
    finding->ways_out |= PT_WAY_ALLOW_UNLOADED;
    return "No trace loaded it.";
}

void pt_note_what_was_loaded(struct pt_rule_context *context)
{
    const struct pt_traced *traced = &context->needs->traced;
    if (!traced->is_complete && !traced->loaded.count)
        return;
    const struct usage usage = find_usage(context);
    enum pt_severity least = context->policy->strict ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR;
    pt_each(finding, &context->verdict->findings) {
        if (finding->severity < least || finding->is_of_whole_env || !finding->file)
            continue;
        const struct pt_object *object = pt_table_get(&usage.objects, finding->file);
        if (!object || pt_object_is_new(context, object))
            continue;
        const char *sentence = weigh(context, &usage, object, finding);
        if (sentence && finding->detail)
            finding->detail = pt_format(context->arena, "%s %s", finding->detail, sentence);
        else if (sentence)
            finding->detail = sentence;
    }
}
