#include "optional.h"

#include <string.h>

#include "ptpack/platform/libraries.h"

/* Every Python and R has these modules, whether or not anyone imports them. */
static bool is_standard_module(const struct pt_object *object)
{
    return !object->is_built_here &&
           (strstr(object->path, "/lib-dynload/") || strstr(object->path, "/R/library/tcltk/"));
}

/* Its host tries each file of a folder such as lib/ucx, and goes on without those that fail. */
static bool is_plug_in(const struct pt_object *object)
{
    /* What lies in these is imported by name, by someone who wants it. */
    static const char *const languages[] = {
        "lib/python*", "lib/R/library/*", "lib/perl*",
        "lib/ruby/*",  "lib/lua/*",       "lib/node_modules/*"
    };
    if (object->is_built_here || object->load != PT_ROLE_LIBRARY ||
        !pt_glob_match("lib/*/*", object->path))
        return false;
    for (size_t i = 0; i < PT_COUNT(languages); i++)
        if (pt_glob_match(languages[i], object->path))
            return false;
    return true;
}

static void add_package(struct pt_arena *arena, struct pt_table *names,
                        const struct pt_package *package)
{
    if (package)
        pt_table_put(arena, names, package->name, package);
}

/* Such as `wish`, of the package that a standard module links to, or of a venv's base Python. */
static bool came_with_standard_module(const struct pt_object *object,
                                      const struct pt_table *their_packages)
{
    if (object->is_built_here || object->role == PT_ROLE_PYTHON)
        return false;
    return !object->package || pt_table_get(their_packages, object->package->name);
}

/* By path: the files, and all that they link to. */
static struct pt_table reached_from(struct pt_arena *arena, pt_objects *files)
{
    struct pt_table reached = { 0 };
    while (files->count) {
        const struct pt_object *object = files->items[--files->count];
        if (pt_table_get(&reached, object->path))
            continue;
        pt_table_put(arena, &reached, object->path, object);
        pt_each(link, &object->links)
            if (link->provider)
                pt_push(arena, files, (struct pt_object *)link->provider);
    }
    return reached;
}

void pt_find_optional_parts(struct pt_rule_context *context)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    const pt_objects *objects = &context->needs->objects;
    struct pt_table standard_packages = { 0 };
    pt_each(object, objects) {
        pt_each(link, &(*object)->links) {
            if (!link->provider || link->provider->package == (*object)->package)
                continue;
            add_package(context->arena, &context->linked_packages, link->provider->package);
            if (is_standard_module(*object))
                add_package(work, &standard_packages, link->provider->package);
        }
    }

    pt_objects unasked = { 0 }, wanted = { 0 };
    pt_each(each, objects) {
        struct pt_object *object = *each;
        if (is_standard_module(object) || is_plug_in(object) ||
            came_with_standard_module(object, &standard_packages))
            pt_push(work, &unasked, object);
        else if (object->role != PT_ROLE_LIBRARY || !object->parent || object->is_built_here)
            pt_push(work, &wanted, object);
    }
    const struct pt_table for_unasked = reached_from(work, &unasked);
    const struct pt_table for_wanted = reached_from(work, &wanted);
    pt_each(object, objects) {
        const char *path = (*object)->path;
        if (pt_table_get(&for_unasked, path) && !pt_table_get(&for_wanted, path))
            pt_table_put(context->arena, &context->optional_files, path, *object);
    }
}

/* Newer systems leave these out of glibc, and Python has dropped their modules, crypt and nis. */
static bool is_retired_from_glibc(const char *soname)
{
    return pt_equal(soname, "libcrypt.so.1") || pt_equal(soname, "libnsl.so.1");
}

bool pt_link_is_optional(const struct pt_rule_context *context, const struct pt_object *object,
                         const struct pt_link *link)
{
    if (!pt_table_get(&context->optional_files, object->path))
        return false;
    /* The kind of library matters too: nobody would do without `ssl` for want of libssl. */
    return pt_is_display_library(link->name) || pt_is_gpu_library(link->name) ||
           (is_standard_module(object) && is_retired_from_glibc(link->name));
}

bool pt_shebang_is_optional(const struct pt_rule_context *context, const struct pt_shebang *shebang)
{
    /* A package that is there for its library, as OpenSSL is, does not depend on such programs. */
    return pt_package_is_published(shebang->package) &&
           (pt_table_get(&context->linked_packages, shebang->package->name) ||
            pt_starts_with(shebang->file, "libexec/"));
}
