#include "optional.h"

#include <string.h>

#include "ptpack/format/layout.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/system/folders.h"

/* Every Python and R has these modules, whether or not anyone imports them. */
static bool is_standard_module(const struct pt_object *object)
{
    return !object->is_built_here &&
           (strstr(object->path, "/lib-dynload/") || strstr(object->path, "/R/library/tcltk/") ||
            strstr(object->path, "/R/modules/"));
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
    return !pt_any_glob_matches(languages, PT_COUNT(languages), object->path);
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

/* By path: the files that the parts lead to, and that nothing else does. */
static struct pt_table serving_only(const struct pt_rule_context *context, const pt_objects *parts)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_table is_part = { 0 }, files = { 0 };
    pt_each(part, parts)
        pt_table_put(work, &is_part, (*part)->path, *part);
    pt_objects others = { 0 };
    pt_each(each, &context->needs->objects) {
        struct pt_object *object = *each;
        bool starts_load = object->role != PT_ROLE_LIBRARY || !object->parent;
        if ((starts_load || object->is_built_here) && !pt_table_get(&is_part, object->path))
            pt_push(work, &others, object);
    }
    const struct pt_table for_parts = pt_reached_from(work, parts);
    const struct pt_table for_others = pt_reached_from(work, &others);
    pt_each(object, &context->needs->objects) {
        const char *path = (*object)->path;
        if (pt_table_get(&for_parts, path) && !pt_table_get(&for_others, path))
            pt_table_put(context->arena, &files, path, *object);
    }
    return files;
}

void pt_find_optional_parts(struct pt_rule_context *context)
{
    struct pt_arena *arena = context->arena;
    const pt_objects *objects = &context->needs->objects;
    struct pt_table standard_packages = { 0 };
    pt_each(object, objects) {
        /* It is conda's package of Tcl too, which many need and which draws no window. */
        if ((*object)->package && pt_equal((*object)->package->name, "tk"))
            add_package(arena, &standard_packages, (*object)->package);
        pt_each(link, &(*object)->links) {
            if (!link->provider || link->provider->package == (*object)->package)
                continue;
            add_package(arena, &context->linked_packages, link->provider->package);
            if (is_standard_module(*object))
                add_package(arena, &standard_packages, link->provider->package);
        }
    }

    pt_objects standard = { 0 }, plug_ins = { 0 };
    pt_each(object, objects) {
        if (is_standard_module(*object) || came_with_standard_module(*object, &standard_packages))
            pt_push(arena, &standard, *object);
        else if (is_plug_in(*object))
            pt_push(arena, &plug_ins, *object);
    }
    context->standard_files = serving_only(context, &standard);
    context->plug_in_files = serving_only(context, &plug_ins);
}

/* Newer systems leave these out of glibc, and Python has dropped their modules, crypt and nis. */
static bool is_retired_from_glibc(const char *soname)
{
    return pt_equal(soname, "libcrypt.so.1") || pt_equal(soname, "libnsl.so.1");
}

bool pt_link_is_optional(const struct pt_rule_context *context, const struct pt_object *object,
                         const struct pt_link *link)
{
    /* conda's sysroot 2.17 has no libnsl, and few hosts name this module in nsswitch.conf. */
    if (pt_equal(object->path, PT_GLIBC_FOLDER "/libnss_compat.so.2"))
        return is_retired_from_glibc(link->name);
    /* The kind of library matters too: nobody would do without `ssl` for want of libssl. */
    if (pt_table_get(&context->standard_files, object->path))
        return pt_is_display_library(link->name) ||
               (is_standard_module(object) && is_retired_from_glibc(link->name));
    return pt_table_get(&context->plug_in_files, object->path) && pt_is_gpu_library(link->name);
}

bool pt_shebang_is_optional(const struct pt_rule_context *context, const struct pt_shebang *shebang)
{
    if (!pt_package_is_published(shebang->package))
        return false;
    /* It names a program of the machine that built the package, and has never run here. */
    if (shebang->is_missing_on_laptop && !pt_is_in_bin_folder(shebang->program))
        return true;
    /* A package that is there for its library, as OpenSSL is, does not depend on such programs. */
    return pt_table_get(&context->linked_packages, shebang->package->name) ||
           pt_starts_with(shebang->file, "libexec/");
}
