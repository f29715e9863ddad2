#include "host.h"

#include <string.h>

#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/queries.h"
#include "ptpack/util/path.h"

bool pt_link_is_provided(const struct pt_rule_context *context, const struct pt_link *link)
{
    return !link->provider && !pt_is_glibc_library(link->name) &&
           pt_policy_provides(context->policy, pt_path_name(link->name));
}

/* /lib64 is /usr/lib64 on nearly every system. */
static const char *without_usr(const char *path)
{
    return pt_starts_with(path, "/usr/lib") ? path + strlen("/usr") : path;
}

/* Whether the target's system copy lies in a folder that the file's search path names. */
static bool names_system_folder(const struct pt_rule_context *context, const struct pt_link *link)
{
    if (!link->outside_folders.count)
        return false;
    const struct pt_target_library *copy =
        pt_target_library_find(&context->target->libraries, link->name);
    pt_each(folder, &link->outside_folders)
        if (copy && copy->path &&
            pt_equal(pt_path_below(without_usr(copy->path), without_usr(*folder)), link->name))
            return true;
    return false;
}

const struct pt_target_library *pt_link_private_copy(const struct pt_rule_context *context,
                                                     const struct pt_link *link)
{
    const pt_target_libraries *copies = &context->target->private_copies;
    if (!copies->count || link->provider || pt_is_glibc_library(link->name) ||
        names_system_folder(context, link))
        return NULL;
    const struct pt_target_library *copy = pt_target_library_find(copies, link->name);
    pt_each(folder, &link->outside_folders)
        if (!copy)
            copy =
                pt_target_library_find(copies, pt_path_join(context->arena, *folder, link->name));
    return copy;
}

bool pt_link_goes_to_host(const struct pt_rule_context *context, const struct pt_link *link)
{
    if (link->provider)
        return names_system_folder(context, link);
    return link->obstacle == PT_OBSTACLE_NONE || link->obstacle == PT_OBSTACLE_OTHER_ARCH;
}

const struct pt_target_library *pt_link_library_path_copy(const struct pt_rule_context *context,
                                                          const struct pt_link *link)
{
    if (link->provider && !pt_link_yields_to_library_path(link))
        return NULL;
    const struct pt_target_library *copy =
        pt_target_library_find(&context->target->library_path, link->name);
    bool rpath_comes_first =
        copy && link->search == PT_SEARCH_RPATH &&
        (pt_link_private_copy(context, link) || names_system_folder(context, link));
    return rpath_comes_first ? NULL : copy;
}

/* Only the system's own folders are the same from one machine to the next. */
static enum pt_answer has_at_path(const struct pt_target *target, const char *path)
{
    const struct pt_target_library *copy =
        pt_target_library_find(&target->libraries, pt_path_name(path));
    if (copy && copy->path && pt_equal(without_usr(copy->path), without_usr(path)))
        return PT_YES;
    return pt_target_has_program(target, path);
}

enum pt_answer pt_host_has_library(const struct pt_rule_context *context,
                                   const struct pt_object *object, const struct pt_link *link)
{
    if (pt_link_library_path_copy(context, link) || pt_link_private_copy(context, link) ||
        names_system_folder(context, link))
        return PT_YES;
    if (strchr(link->name, '/'))
        return has_at_path(context->target, link->name);
    /* The program that loads such a file has glibc's libraries already. */
    if (object->skips_default_folders && !pt_is_glibc_library(link->name))
        return PT_NO;
    if (pt_is_driver_library(link->name) && context->target->driver)
        return PT_YES;
    return pt_target_has_library(context->target, link->name);
}

bool pt_chosen_copy_defines(const struct pt_rule_context *context, const struct pt_object *object,
                            const char *symbol)
{
    const char *start = pt_format(context->arena, "%s@", symbol);
    pt_each(link, &object->links) {
        const struct pt_target_library *copy =
            pt_link_library_path_copy(context, link) ?: pt_link_private_copy(context, link);
        for (size_t i = 0; copy && i < copy->symbols.count; i++)
            if (pt_starts_with(copy->symbols.items[i], start))
                return true;
    }
    return false;
}

bool pt_object_is_new(const struct pt_rule_context *context, const struct pt_object *object)
{
    const struct pt_code_changes *changes = &context->target->changes;
    return pt_strings_contain(&changes->added, object->path) ||
           pt_strings_contain(&changes->replaced, object->path);
}

bool pt_link_is_broken_by_change(const struct pt_rule_context *context,
                                 const struct pt_object *object, const struct pt_link *link)
{
    if (!link->is_new || link->provider || link->obstacle || pt_link_is_provided(context, link))
        return false;
    /* The host's build cannot stand in for a piece of a carried glibc. */
    if (link->lost_provider && pt_is_glibc_library(link->name))
        return true;
    bool may_be_loaded_first = link->namesake && link->is_dlopened && !link->lost_provider;
    return !may_be_loaded_first && pt_host_has_library(context, object, link) != PT_YES;
}

enum pt_answer pt_copy_has_version(const struct pt_rule_context *context,
                                   const struct pt_target_library *copy, const char *version)
{
    /* No loader checks versions against a library that has none, but some crash on its symbols. */
    if (!copy->versions.count)
        return copy->lacks_version_table && pt_loader_needs_version_table(context) ? PT_NO
                                                                                   : PT_UNKNOWN;
    return pt_strings_contain(&copy->versions, version) ? PT_YES : PT_NO;
}

enum pt_answer pt_host_has_version(const struct pt_rule_context *context,
                                   const struct pt_link *link, const char *version)
{
    const struct pt_target_library *copy = pt_link_library_path_copy(context, link);
    if (!copy)
        copy = pt_link_private_copy(context, link);
    if (copy)
        return pt_copy_has_version(context, copy, version);
    const char *soname = pt_path_name(link->name);
    copy = pt_target_library_find(&context->target->libraries, soname);
    if (copy && copy->is_read)
        return pt_copy_has_version(context, copy, version);
    return pt_target_has_version(context->target, soname, version);
}

/* Where a profile does not say, these hold for every build. */
static const char *known_dependency(const char *soname)
{
    if (pt_equal(soname, "librt.so.1") || pt_equal(soname, "libanl.so.1") ||
        pt_equal(soname, "libgomp.so.1"))
        return "libpthread.so.0";
    return pt_equal(soname, "libstdc++.so.6") ? "libm.so.6" : NULL;
}

pt_strings pt_host_scope(struct pt_arena *arena, const struct pt_target *target,
                         const pt_strings *scope)
{
    pt_strings names = { 0 };
    pt_each(name, scope)
        pt_push(arena, &names, *name);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const struct pt_target_library *copy = pt_target_library_find(&target->libraries, name);
        if (copy && copy->is_read) {
            pt_each(needed, &copy->needed)
                pt_strings_add(arena, &names, *needed);
        } else if (known_dependency(name)) {
            pt_strings_add(arena, &names, known_dependency(name));
        }
    }
    return names;
}
