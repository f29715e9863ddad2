/* Libraries that are not found in the bundle. At most one of these rules applies to a link. */
#include <string.h>

#include "ptpack/format/layout.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/path.h"
#include "rules.h"

enum library_status {
    SUPPLIED, /* by the bundle or the target */
    PROVIDED, /* named by --provided */
    UNUSABLE, /* the search ends at something that cannot be loaded */
    LEFT_OUT, /* a part of glibc that the carried one lacks */
    CHANGED,  /* missing since the tree was changed */
    OFF_PATH, /* in the env, but not on the file's search path */
    PRIVATE,  /* on the laptop, outside its system folders */
    SYSTEM,   /* a system library that the target may lack */
    NOWHERE,  /* not on the laptop either */
};

static enum pt_answer target_has(const struct pt_rule_context *context,
                                 const struct pt_object *object, const struct pt_link *link)
{
    return context->knows_glibc ? pt_host_has_library(context, object, link) : PT_UNKNOWN;
}

/* That a link has no provider does not tell: a program added later runs on the host's glibc. */
static bool carried_glibc_lacks(const struct pt_rule_context *context, const char *soname)
{
    if (!context->needs->carried_glibc || !pt_is_glibc_library(soname))
        return false;
    pt_each(object, &context->needs->objects)
        if (pt_equal(pt_path_below((*object)->path, PT_GLIBC_FOLDER), soname))
            return false;
    return true;
}

static enum library_status status_of(const struct pt_rule_context *context,
                                     const struct pt_object *object, const struct pt_link *link)
{
    if (link->provider)
        return SUPPLIED;
    if (!pt_link_goes_to_host(context, link))
        return UNUSABLE;
    if (pt_link_is_provided(context, link))
        return PROVIDED;
    if (pt_link_is_broken_by_change(context, object, link))
        return CHANGED;
    bool is_runtime = pt_is_glibc_library(link->name) || pt_is_compiler_runtime(link->name);
    if (target_has(context, object, link) == PT_YES || (is_runtime && !context->knows_glibc))
        return carried_glibc_lacks(context, link->name) ? LEFT_OUT : SUPPLIED;
    if (link->obstacle)
        return UNUSABLE;
    if (pt_link_relies_on_namesake(link) && object->load != PT_ROLE_PYTHON)
        return OFF_PATH;
    if (link->is_private && !is_runtime && pt_link_is_vital(object, link) &&
        !pt_link_is_optional(context, object, link))
        return PRIVATE;
    /* This laptop's libraries say nothing about an env for another architecture. */
    return link->laptop_path || is_runtime || !context->needs->laptop_glibc ? SYSTEM : NOWHERE;
}

static struct pt_finding finding_for(const struct pt_rule_context *context,
                                     const struct pt_object *object, const struct pt_link *link,
                                     enum pt_severity severity, const char *clause)
{
    const char *message = pt_format(context->arena, "needs %s%s", link->name, clause);
    struct pt_finding finding = pt_finding_on(context, object, severity, message);
    finding.library = pt_path_name(link->name);
    return finding;
}

static const char *describe_absence(enum pt_answer answer)
{
    return answer == PT_NO ? "the target lacks" : "the target is not known to have";
}

/* The parts of glibc share private symbols, which change from release to release. */
static void refuse_hosts_part(struct pt_rule_context *context, const struct pt_object *object,
                              const struct pt_link *link)
{
    /* Newer systems leave libnsl out, so there may be none to carry. */
    enum pt_severity severity =
        pt_equal(link->name, "libnsl.so.1") ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR;
    if (pt_link_is_optional(context, object, link))
        severity = PT_SEVERITY_NOTE;
    struct pt_finding finding =
        finding_for(context, object, link, severity,
                    ", which the carried glibc lacks; the target's may not fit it");
    if (severity != PT_SEVERITY_NOTE)
        finding.remedy =
            pt_laptop_advice(context, "Name a glibc that has it with --carry-glibc=ROOT.");
    pt_add_finding(context, &finding);
}

void pt_rule_unusable_library(struct pt_rule_context *context, const struct pt_object *object,
                              const struct pt_link *link)
{
    enum library_status status = status_of(context, object, link);
    if (status == LEFT_OUT)
        refuse_hosts_part(context, object, link);
    if (status != UNUSABLE)
        return;
    const char *clause = " for its versions, but does not link to it";
    if (link->namesake)
        clause = pt_format(context->arena, ", but its search finds %s, which is %s", link->namesake,
                           link->obstacle == PT_OBSTACLE_OTHER_ARCH ? "for another architecture"
                                                                    : "no shared library");
    /* The loader passes over a file for another architecture, and may yet find the system's. */
    bool may_recover = link->obstacle == PT_OBSTACLE_OTHER_ARCH && link->laptop_path &&
                       !pt_link_is_vital(object, link);
    struct pt_finding finding = finding_for(
        context, object, link, may_recover ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR, clause);
    pt_add_finding(context, &finding);
}

void pt_rule_private_library(struct pt_rule_context *context, const struct pt_object *object,
                             const struct pt_link *link)
{
    if (!link->laptop_path || status_of(context, object, link) != PRIVATE)
        return;
    bool is_unpacking = context->policy->unpacking;
    struct pt_finding finding =
        finding_for(context, object, link, is_unpacking ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR,
                    pt_format(context->arena, " from outside the env: %s", link->laptop_path));
    finding.ways_out |= PT_WAY_PROVIDED;
    pt_offer_laptop_copy(context, object, link, &finding);
    if (is_unpacking)
        finding.remedy = "Load the module that has it, or name its folder here with --map OLD=NEW.";
    pt_add_finding(context, &finding);
}

static enum pt_severity system_severity(const struct pt_rule_context *context,
                                        const struct pt_object *object, const struct pt_link *link)
{
    /* A GPU that the user names comes with its driver. */
    bool is_implied =
        pt_is_driver_library(link->name) && context->target->gpus.count && !context->target->probed;
    if (is_implied || pt_link_is_optional(context, object, link))
        return PT_SEVERITY_NOTE;
    bool is_vital = pt_link_is_vital(object, link);
    if (!context->knows_glibc)
        return is_vital ? PT_SEVERITY_WARNING : PT_SEVERITY_NOTE;
    /* libnsl is an optional package on newer systems; the rest of glibc goes by its release. */
    bool is_runtime = pt_is_compiler_runtime(link->name) ||
                      (pt_is_glibc_library(link->name) && !pt_equal(link->name, "libnsl.so.1"));
    if (is_runtime)
        is_vital = target_has(context, object, link) == PT_NO;
    return is_vital ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING;
}

static bool is_absent_from_target(const struct pt_rule_context *context,
                                  const struct pt_object *object, const void *link)
{
    return status_of(context, object, link) == SYSTEM && target_has(context, object, link) == PT_NO;
}

void pt_rule_system_library(struct pt_rule_context *context, const struct pt_object *object,
                            const struct pt_link *link)
{
    /* Not every release of glibc has all of its libraries: libmvec came late. */
    if (!link->provider && pt_is_glibc_library(link->name))
        pt_require_first_accepted(context, object, PT_FLOOR_GLIBC, is_absent_from_target, link);
    if (status_of(context, object, link) != SYSTEM)
        return;
    enum pt_severity severity = system_severity(context, object, link);
    const char *clause = context->knows_glibc
                             ? pt_format(context->arena, ", which %s",
                                         describe_absence(target_has(context, object, link)))
                             : " from the system";
    struct pt_finding finding = finding_for(context, object, link, severity, clause);
    finding.is_routine = !object->is_built_here && pt_is_driver_library(link->name);
    if (link->namesake)
        finding.detail = pt_off_path_detail(context, link);
    if (severity == PT_SEVERITY_ERROR && pt_is_glibc_library(link->name)) {
        finding.ways_out |= pt_ways_around_glibc(context, object);
    } else if (severity == PT_SEVERITY_ERROR) {
        finding.ways_out |= PT_WAY_PROVIDED;
        pt_offer_laptop_copy(context, object, link, &finding);
    }
    pt_add_finding(context, &finding);
}

/* A library or an extension may go unused, or get what it needs from whatever loads it. */
static bool stops_own_program(const struct pt_object *object, const struct pt_link *link)
{
    return object->is_built_here && !object->is_from_system && object->load == PT_ROLE_PROGRAM &&
           !pt_is_driver_library(link->name);
}

void pt_rule_missing_library(struct pt_rule_context *context, const struct pt_object *object,
                             const struct pt_link *link)
{
    if (status_of(context, object, link) != NOWHERE)
        return;
    enum pt_severity severity = PT_SEVERITY_NOTE;
    if (pt_link_is_vital(object, link))
        severity = PT_SEVERITY_ERROR;
    else if (stops_own_program(object, link))
        severity = PT_SEVERITY_WARNING;
    struct pt_finding finding =
        finding_for(context, object, link, severity, ", which is missing on the laptop too");
    finding.is_routine = !object->is_built_here && pt_is_driver_library(link->name);
    finding.ways_out |= severity != PT_SEVERITY_NOTE ? PT_WAY_PROVIDED : 0;
    pt_add_finding(context, &finding);
}

/* As `import torch` loads libc10.so. */
static bool is_loaded_by_its_package(const struct pt_rule_context *context, const char *path)
{
    pt_each(object, &context->needs->objects)
        if (pt_equal((*object)->path, path))
            return strstr(path, "/site-packages/") && (*object)->load >= PT_ROLE_EXTENSION;
    return false;
}

static bool relies_on_laptop_shell(const struct pt_rule_context *context,
                                   const struct pt_object *object, const struct pt_link *link)
{
    if (!link->shell_folder || link->is_new || pt_is_driver_library(link->name))
        return false;
    return object->load == PT_ROLE_PROGRAM ||
           (object->load == PT_ROLE_EXTENSION && object->is_built_here &&
            !is_loaded_by_its_package(context, link->namesake));
}

/* One --env for all files, which keeps what activation has already. */
static const char *library_path_option(const struct pt_rule_context *context)
{
    struct pt_arena *arena = context->arena;
    pt_strings locations = { 0 }, folders = { 0 };
    pt_each(location, &context->needs->library_path)
        pt_strings_add(arena, &locations, *location);
    pt_each(object, &context->needs->objects)
        pt_each(link, &(*object)->links)
            if (link->shell_folder)
                pt_strings_add(arena, &locations, link->shell_folder);
    pt_each(location, &locations)
        pt_push(arena, &folders,
                **location == '/' ? *location : pt_path_join(arena, "{prefix}", *location));
    return pt_shell_quote(arena,
                          pt_format(arena, "LD_LIBRARY_PATH=%s", pt_join(arena, &folders, ":")));
}

void pt_rule_off_path_library(struct pt_rule_context *context, const struct pt_object *object,
                              const struct pt_link *link)
{
    if (status_of(context, object, link) != OFF_PATH)
        return;
    bool stops_program = stops_own_program(object, link);
    struct pt_finding finding =
        finding_for(context, object, link, stops_program ? PT_SEVERITY_WARNING : PT_SEVERITY_NOTE,
                    ", which is in the env but off its search path");
    finding.detail = pt_format(context->arena, "It loads only if %s is %s.", link->namesake,
                               link->is_dlopened ? "loaded first" : "on LD_LIBRARY_PATH");
    if (relies_on_laptop_shell(context, object, link)) {
        finding.severity = PT_SEVERITY_WARNING;
        finding.detail =
            "Only the LD_LIBRARY_PATH of the laptop's shell finds it, and that does not travel. "
            "To keep the folders of the cluster's modules too, set it in a hook, not with --env.";
        finding.remedy = pt_laptop_advice(
            context, pt_format(context->arena, "Have activation set it: pack with --env %s",
                               library_path_option(context)));
    } else if (stops_program) {
        finding.remedy = pt_laptop_advice(context, "Link it with an RPATH to that folder, or have "
                                                   "activation put the folder in LD_LIBRARY_PATH.");
    }
    pt_add_finding(context, &finding);
}

void pt_rule_provided_library(struct pt_rule_context *context, const struct pt_object *object,
                              const struct pt_link *link)
{
    /* On the host itself, its absence is more than a note. */
    if (context->target->is_this_host || status_of(context, object, link) != PROVIDED ||
        target_has(context, object, link) == PT_YES)
        return;
    struct pt_finding finding =
        finding_for(context, object, link, PT_SEVERITY_NOTE, ", which the cluster is to provide");
    pt_add_finding(context, &finding);
}
