/* What shows only on the host itself: its libraries, preloads and variables, and a changed tree. */
#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/path.h"
#include "rules.h"

/* The folder of the link's search path that --map should replace; NULL if it names none. */
static const char *folder_to_map(const struct pt_link *link)
{
    const char *last = NULL;
    pt_each(folder, &link->outside_folders) {
        if (link->laptop_path && pt_equal(pt_path_below(link->laptop_path, *folder), link->name))
            return *folder;
        last = *folder;
    }
    return last;
}

static const char *how_to_provide(const struct pt_rule_context *context, const char *folder)
{
    struct pt_arena *arena = context->arena;
    const char *tree = context->target->tree;
    if (!folder)
        return "Load the module that has it, or add its folder to LD_LIBRARY_PATH.";
    const char *command =
        tree ? pt_format(arena, "run: ptunpack relocate %s", pt_shown_word(arena, tree))
             : "unpack with";
    return pt_format(arena, "Load the module that has it, or %s --map %s=FOLDER", command,
                     pt_shown_word(arena, folder));
}

void pt_rule_absent_provided_library(struct pt_rule_context *context,
                                     const struct pt_object *object, const struct pt_link *link)
{
    struct pt_arena *arena = context->arena;
    const struct pt_target *host = context->target;
    if (!host->is_this_host || !pt_link_is_provided(context, link) ||
        !pt_link_goes_to_host(context, link) ||
        pt_host_has_library(context, object, link) == PT_YES)
        return;
    struct pt_finding finding = pt_finding_on(
        context, object, PT_SEVERITY_WARNING,
        pt_format(arena, "needs %s, which the cluster is to provide, but it is not found here",
                  link->name));
    finding.library = pt_path_name(link->name);
    const char *folder = folder_to_map(link);
    const char *here = folder ? pt_placement_map_path(arena, &host->placement, folder) : NULL;
    if (!pt_equal(here, folder))
        finding.detail = pt_format(arena, "It is not in %s, where --map leads.", here);
    else if (context->needs->library_path_replaces)
        finding.detail =
            "Activation replaces LD_LIBRARY_PATH, so a module has to be loaded after it.";
    finding.remedy = how_to_provide(context, folder);
    pt_add_finding(context, &finding);
}

void pt_rule_library_missing_from_tree(struct pt_rule_context *context,
                                       const struct pt_object *object, const struct pt_link *link)
{
    if (!pt_link_is_broken_by_change(context, object, link))
        return;
    struct pt_arena *arena = context->arena;
    /* A login node lacks the driver, and a wheel may expect libGL for a part that goes unused. */
    enum pt_severity severity = PT_SEVERITY_ERROR;
    if (!link->lost_provider && pt_is_driver_library(link->name))
        severity = PT_SEVERITY_NOTE;
    else if (!link->lost_provider && pt_is_manylinux_library(link->name) &&
             !pt_is_compiler_runtime(link->name) && !pt_is_glibc_library(link->name))
        severity = PT_SEVERITY_WARNING;
    struct pt_finding finding = pt_finding_on(
        context, object, severity,
        pt_format(arena, "needs %s, which %s", link->name,
                  link->lost_provider ? "has been removed from the tree" : "is not found here"));
    finding.library = pt_path_name(link->name);
    if (link->lost_provider)
        finding.remedy = "Put it back, or unpack the bundle again.";
    else
        finding.detail = pt_off_path_detail(context, link);
    pt_add_finding(context, &finding);
}

static void note_changes(struct pt_rule_context *context, const pt_strings *files, const char *how)
{
    if (!files->count)
        return;
    struct pt_finding finding = {
        .severity = PT_SEVERITY_NOTE,
        .message = pt_format(context->arena, "%s since unpacking: %s", how,
                             pt_name_some(context->arena, files)),
    };
    pt_add_finding(context, &finding);
}

void pt_rule_changed_files(struct pt_rule_context *context)
{
    const struct pt_code_changes *changes = &context->target->changes;
    if (changes->lost_python) {
        struct pt_finding finding = {
            .severity = PT_SEVERITY_ERROR,
            .file = changes->lost_python,
            .message = "is the env's Python, and is gone or is no program any more",
            .remedy = "Put it back, or unpack the bundle again.",
        };
        pt_add_finding(context, &finding);
    }
    pt_each(hook, &changes->hooks) {
        struct pt_finding finding = {
            .severity = PT_SEVERITY_WARNING,
            .file = *hook,
            .message = "has changed since unpacking, and what it does to LD_LIBRARY_PATH or "
                       "LD_PRELOAD is not judged",
            .remedy = "Activate the env, and check it again from that shell.",
        };
        pt_add_finding(context, &finding);
    }
    note_changes(context, &changes->added, "added");
    note_changes(context, &changes->replaced, "replaced");
    note_changes(context, &changes->removed, "removed");
}

/* "needs V from the env's lib/libz.so.1", and the like. */
static const char *describe_need(const struct pt_rule_context *context,
                                 const struct pt_host_fault *fault)
{
    struct pt_arena *arena = context->arena;
    if (fault->kind == PT_FAULT_MISSING)
        return pt_format(arena, "needs %s, which is not found here", fault->library);
    if (fault->kind == PT_FAULT_UNUSABLE)
        return pt_format(arena, "needs %s, but finds %s: %s", fault->library, fault->copy,
                         fault->defect);
    const char *copy = fault->copy;
    if (*copy != '/')
        copy = context->needs->carried_glibc && pt_is_glibc_library(fault->library)
                   ? pt_format(arena, "the carried %s", fault->library)
                   : pt_format(arena, "the env's %s", copy);
    if (fault->kind == PT_FAULT_OTHER_GLIBC && fault->asker)
        return pt_format(arena, "needs GLIBC_PRIVATE of the host's glibc, but gets %s", copy);
    if (fault->version)
        return pt_format(arena, "needs %s from %s, but gets %s, which lacks it", fault->version,
                         fault->library, copy);
    return pt_format(arena, "gets %s in place of the env's %s", copy, fault->link->provider->path);
}

static const char *describe_fault(const struct pt_rule_context *context,
                                  const struct pt_host_fault *fault)
{
    struct pt_arena *arena = context->arena;
    if (fault->kind == PT_FAULT_IGNORED)
        return pt_format(arena, "prints an error at each start: its loader does not find %s of %s",
                         fault->preload, fault->preload_source);
    const char *message = describe_need(context, fault);
    if (fault->asker)
        message = pt_format(arena, "loads %s, which %s", fault->asker, message);
    if (fault->preload)
        message = pt_format(arena, "%s, because of %s", message, fault->preload_source);
    return message;
}

static struct pt_finding finding_for(const struct pt_rule_context *context,
                                     const struct pt_host_fault *fault, enum pt_severity severity)
{
    /* Whether the pieces of two builds of glibc fit, or an older copy will do, is not known. */
    bool is_certain = fault->kind == PT_FAULT_MISSING || fault->kind == PT_FAULT_UNUSABLE ||
                      fault->kind == PT_FAULT_VERSION ||
                      (fault->kind == PT_FAULT_OTHER_GLIBC && !fault->asker);
    if (!is_certain)
        severity = PT_MIN(severity, PT_SEVERITY_WARNING);
    struct pt_finding finding =
        pt_finding_on(context, fault->object, severity, describe_fault(context, fault));
    finding.library = fault->library;
    finding.version = fault->version;
    return finding;
}

static enum pt_severity host_library_severity(const struct pt_rule_context *context,
                                              const struct pt_host_fault *fault)
{
    const struct pt_link *link = fault->link;
    if (!link->is_new && pt_link_is_optional(context, fault->object, link))
        return PT_SEVERITY_NOTE;
    /* The user has chosen a copy that a map, a module or the file's own search path supplies. */
    bool is_wanted = link->provider || link->is_new || pt_link_is_provided(context, link) ||
                     pt_link_is_vital(fault->object, link) || pt_link_private_copy(context, link) ||
                     pt_is_compiler_runtime(link->name);
    if (!is_wanted)
        return fault->load == PT_ROLE_LIBRARY ? PT_SEVERITY_NOTE : PT_SEVERITY_WARNING;
    bool module_may_follow = context->policy->unpacking && fault->kind == PT_FAULT_MISSING;
    return module_may_follow ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR;
}

static const char *host_library_remedy(const struct pt_rule_context *context,
                                       const struct pt_host_fault *fault)
{
    struct pt_arena *arena = context->arena;
    if (fault->kind == PT_FAULT_MISSING)
        return pt_format(arena,
                         "Load the module that has %s, or add its folder to LD_LIBRARY_PATH.",
                         fault->library);
    if (fault->kind == PT_FAULT_VERSION && *fault->copy != '/' &&
        !pt_is_glibc_library(fault->library))
        return pt_format(arena, "Update the env's %s on the laptop, and pack again.",
                         fault->library);
    if (!fault->asker && fault->brought_by && fault->link->provider)
        return pt_format(arena, "Name the env's %s in LD_PRELOAD.", fault->link->provider->path);
    return pt_format(arena, "Use another build of %s: load another module, or map another folder.",
                     fault->link->name);
}

void pt_rule_host_libraries(struct pt_rule_context *context)
{
    pt_each(fault, &context->target->faults) {
        if (fault->preload)
            continue;
        struct pt_finding finding =
            finding_for(context, fault, host_library_severity(context, fault));
        if (fault->brought_by)
            finding.detail =
                pt_format(context->arena, "%s loads that copy first.", fault->brought_by);
        finding.remedy = host_library_remedy(context, fault);
        pt_add_finding(context, &finding);
    }
}

static const char *preload_remedy(struct pt_arena *arena, const struct pt_host_fault *fault)
{
    if (pt_equal(fault->preload_source, PT_PRELOAD_ACTIVATION))
        return "Take it out of the env's activation, or after activating: unset LD_PRELOAD";
    if (pt_equal(fault->preload_source, PT_PRELOAD_VARIABLE))
        return "Unload the module that sets it, or before you use the env: unset LD_PRELOAD";
    /* The variable's libraries come before the file's. */
    if (!fault->asker && fault->link && fault->link->provider &&
        !pt_is_glibc_library(fault->library))
        return pt_format(arena, "Name the env's %s in LD_PRELOAD, which comes first.",
                         fault->link->provider->path);
    return "Only the site can change " PT_PRELOAD_FILE ": tell its administrators, or make the "
           "env to suit that library.";
}

void pt_rule_preloads(struct pt_rule_context *context)
{
    pt_each(fault, &context->target->faults) {
        if (!fault->preload)
            continue;
        /* The tree is sound all the same, and the job may run without the preload. */
        struct pt_finding finding = finding_for(
            context, fault, context->policy->unpacking ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR);
        if (fault->kind != PT_FAULT_IGNORED)
            finding.detail = pt_format(context->arena, "%s puts %s into every program.",
                                       fault->preload_source, fault->preload);
        finding.remedy = preload_remedy(context->arena, fault);
        pt_add_finding(context, &finding);
    }
}

static void warn_of_variables(struct pt_rule_context *context, const pt_strings *names,
                              const char *effect)
{
    pt_each(name, names) {
        struct pt_finding finding = {
            .severity = PT_SEVERITY_WARNING,
            .message =
                pt_format(context->arena, "%s is set, so %s from outside the env", *name, effect),
            .remedy = pt_format(context->arena, "Before you use the env: unset %s", *name),
        };
        pt_add_finding(context, &finding);
    }
}

void pt_rule_python_variables(struct pt_rule_context *context)
{
    warn_of_variables(context, &context->target->python_variables, "Python will import modules");
}

void pt_rule_r_variables(struct pt_rule_context *context)
{
    warn_of_variables(context, &context->target->r_variables, "R will load packages");
}
