/* Faults that depend on circumstance: on what was loaded before, or on the user's modules. */
#include "rules.h"
#include <string.h>

static const struct pt_wanted *version_lacked_by(const struct pt_rule_context *context,
                                                 const struct pt_target_library *copy,
                                                 const struct pt_link *link)
{
    const struct pt_wanted *newest = NULL;
    pt_each(wanted, &link->versions)
        if (!wanted->is_weak && pt_copy_has_version(context, copy, wanted->name) == PT_NO &&
            (!newest || strverscmp(wanted->name, newest->name) > 0))
            newest = wanted;
    return newest;
}

void pt_rule_library_path(struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link)
{
    const struct pt_target_library *path_copy =
        link->provider ? pt_link_library_path_copy(context, link) : NULL;
    if (!path_copy)
        return;
    const struct pt_wanted *lacked = version_lacked_by(context, path_copy, link);
    const char *message =
        pt_format(context->arena, "would load %s from LD_LIBRARY_PATH, ahead of the env's %s",
                  path_copy->path ? path_copy->path : link->name, link->provider->path);
    struct pt_finding finding =
        pt_finding_on(context, object, lacked ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING, message);
    finding.library = link->name;
    if (lacked) {
        finding.version = lacked->name;
        finding.detail = pt_format(context->arena, "That copy lacks %s.", lacked->name);
    }
    finding.remedy = "Unload the module that sets LD_LIBRARY_PATH, or unset it.";
    pt_add_finding(context, &finding);
}

void pt_rule_search_order(struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link)
{
    if (!link->provider || !link->laptop_path || pt_link_goes_to_host(context, link))
        return;
    struct pt_finding finding = pt_finding_on(
        context, object, link->is_private ? PT_SEVERITY_WARNING : PT_SEVERITY_NOTE,
        pt_format(context->arena, "loads %s where that exists, and otherwise the env's %s",
                  link->laptop_path, link->provider->path));
    finding.library = link->name;
    pt_add_finding(context, &finding);
}

/* A module that takes a library from the host, though the env has a copy too. */
struct host_import {
    const struct pt_object *object;
    const struct pt_link *link;
};

/* What goes wrong for modules that are imported after the host's copy is loaded. */
struct conflict {
    const struct pt_link *host_link;
    const char *version;               /* the newest that the host's copy lacks, or NULL */
    const struct pt_object *needed_by; /* the file that needs that version of the env's copy */
};

static bool takes_host_copy_over_envs(const struct pt_rule_context *context,
                                      const struct pt_object *object, const struct pt_link *link)
{
    return !link->provider && link->is_dlopened && link->namesake && !link->obstacle &&
           pt_host_has_library(context, object, link) == PT_YES;
}

static void note_missing_versions(const struct pt_rule_context *context, struct conflict *conflict,
                                  const struct pt_object *object, const struct pt_link *link)
{
    pt_each(wanted, &link->versions) {
        if (wanted->is_weak ||
            pt_host_has_version(context, conflict->host_link, wanted->name) != PT_NO)
            continue;
        if (!conflict->version || strverscmp(wanted->name, conflict->version) > 0) {
            conflict->version = wanted->name;
            conflict->needed_by = object;
        }
    }
}

static void warn_of_conflict(struct pt_rule_context *context, const struct host_import *import,
                             const struct conflict *conflict)
{
    const char *name = import->link->name;
    struct pt_finding finding = pt_finding_on(
        context, import->object, PT_SEVERITY_WARNING,
        pt_format(context->arena, "takes the system's %s, so the import order decides", name));
    finding.library = name;
    finding.version = conflict->version;
    finding.detail =
        pt_format(context->arena, "Imported after it, %s gets that copy too, without %s.",
                  conflict->needed_by->path, conflict->version);
    finding.remedy =
        pt_format(context->arena, "Import it last, or name the env's %s in LD_PRELOAD.",
                  import->link->namesake);
    pt_add_finding(context, &finding);
}

void pt_rule_import_order(struct pt_rule_context *context)
{
    struct pt_arena *arena = context->arena;
    if (!context->is_same_arch)
        return;
    PT_VEC(struct host_import) imports = { 0 };
    struct pt_table conflicts = { 0 }; /* by the library's name */
    pt_each(object, &context->needs->objects) {
        pt_each(link, &(*object)->links) {
            if (!takes_host_copy_over_envs(context, *object, link))
                continue;
            pt_push(arena, &imports, (struct host_import){ *object, link });
            if (pt_table_get(&conflicts, link->name))
                continue;
            struct conflict *conflict = pt_new(arena, struct conflict);
            conflict->host_link = link;
            pt_table_put(arena, &conflicts, link->name, conflict);
        }
    }
    pt_each(object, &context->needs->objects) {
        pt_each(link, &(*object)->links) {
            struct conflict *conflict = pt_table_get(&conflicts, link->name);
            if (conflict && link->provider && link->is_dlopened)
                note_missing_versions(context, conflict, *object, link);
        }
    }
    pt_each(import, &imports) {
        const struct conflict *conflict = pt_table_get(&conflicts, import->link->name);
        if (conflict->version)
            warn_of_conflict(context, import, conflict);
    }
}
