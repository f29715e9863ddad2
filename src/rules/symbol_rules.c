/* Symbols that the loader would look for in vain, though every version is there. */
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/queries.h"
#include "ptpack/platform/releases.h"
#include "ptpack/util/path.h"
#include "rules.h"

/* A file's reference to a symbol that the laptop has in `library`. */
struct reference {
    const char *name;
    const char *library;
    const char *version; /* if unversioned, the oldest that the laptop has it under, or NULL */
    bool is_unversioned;
    enum pt_binding binding;
};

/* glibc has moved symbols into libc, so an older one may have them elsewhere. */
static const char *library_on_target(const struct pt_rule_context *context,
                                     const struct reference *reference)
{
    const char *holder = pt_equal(reference->library, "libc.so.6")
                             ? pt_glibc_library_before_move(reference->name, context->target->glibc)
                             : NULL;
    return holder ? holder : reference->library;
}

static bool is_too_new(const struct pt_rule_context *context, const struct reference *reference)
{
    if (!reference->version)
        return false;
    const char *number = pt_version_number(reference->version, "GLIBC_");
    if (reference->is_unversioned && number)
        return pt_version_compare(number, context->target->glibc) > 0;
    return pt_target_has_version(context->target, reference->library, reference->version) == PT_NO;
}

static bool host_defines(const struct pt_rule_context *context, const char *library,
                         const struct reference *reference)
{
    enum pt_answer answer =
        pt_target_has_symbol(context->target, library, reference->name,
                             reference->is_unversioned ? NULL : reference->version);
    if (answer != PT_UNKNOWN)
        return answer == PT_YES;
    return pt_equal(library, library_on_target(context, reference)) &&
           !is_too_new(context, reference);
}

static bool is_bound_in(const struct pt_rule_context *context, const pt_strings *scope,
                        const struct reference *reference)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_strings libraries = pt_host_scope(work, context->target, scope);
    pt_each(library, &libraries) {
        if (host_defines(context, *library, reference))
            return true;
        if (!reference->is_unversioned && pt_equal(*library, reference->library) &&
            pt_loader_is_strict(context))
            return false;
    }
    return reference->binding != PT_BINDING_OPEN;
}

static bool is_bound(const struct pt_rule_context *context, const struct pt_object *object,
                     const struct reference *reference)
{
    if (reference->binding == PT_BINDING_INTERPOSED ||
        host_defines(context, reference->library, reference))
        return true;
    pt_each(scope, &object->scopes)
        if (!is_bound_in(context, scope, reference))
            return false;
    return true;
}

/* In an env without Python, any program may open a plug-in, and may have loaded the library. */
static bool may_be_preloaded(const struct pt_rule_context *context, const struct pt_object *object,
                             const char *library)
{
    return !context->python && object->is_dlopened &&
           pt_table_get(&context->program_libraries, library);
}

static struct pt_finding finding_for(const struct pt_rule_context *context,
                                     const struct pt_object *object,
                                     const struct reference *reference, enum pt_severity severity,
                                     const char *message)
{
    struct pt_finding finding = pt_finding_on(context, object, severity, message);
    finding.library = reference->library;
    finding.version = reference->version;
    pt_push(context->arena, &finding.symbols, reference->name);
    return finding;
}

/* The target has the symbol, but in another library than the laptop does. */
static bool has_moved(const struct pt_rule_context *context, const struct reference *reference)
{
    return !pt_equal(library_on_target(context, reference), reference->library) &&
           !is_too_new(context, reference);
}

static bool may_bind_by_chance(const struct pt_rule_context *context,
                               const struct pt_object *object, const struct reference *reference)
{
    return has_moved(context, reference) &&
           may_be_preloaded(context, object, library_on_target(context, reference));
}

static void refuse_on_host(struct pt_rule_context *context, const struct pt_object *object,
                           const struct reference *reference)
{
    struct pt_arena *arena = context->arena;
    const char *library = reference->library, *message, *remedy = NULL;
    if (has_moved(context, reference)) {
        const char *holder = library_on_target(context, reference);
        message =
            pt_format(arena, "needs symbols of %s that the target keeps in %s", library, holder);
        remedy = pt_format(arena, "Build it against glibc %s, linked to %s.",
                           context->target->glibc, holder);
    } else if (reference->version) {
        message = pt_format(arena, "needs symbols of %s that the target's %s lacks",
                            reference->version, library);
    } else {
        message = pt_format(arena, "needs symbols that the target's %s lacks", library);
    }
    enum pt_severity severity = pt_error_if_sure(context, PT_FIGURE_GLIBC);
    /* A package's plug-in was built to be opened by such a program, as Perl's modules are. */
    if (may_bind_by_chance(context, object, reference))
        severity = object->is_built_here ? PT_SEVERITY_WARNING : PT_SEVERITY_NOTE;
    struct pt_finding finding = finding_for(context, object, reference, severity, message);
    finding.remedy = remedy;
    if (pt_is_glibc_library(library))
        finding.ways_out |= pt_ways_around_glibc(context, object);
    pt_add_finding(context, &finding);
}

static bool is_refused(const struct pt_rule_context *context, const struct pt_object *object,
                       const void *reference)
{
    return !is_bound(context, object, reference) && !may_bind_by_chance(context, object, reference);
}

/* A symbol keeps its old version when it moves into libc, so the version does not date it. */
static bool was_ever_moved(const struct reference *reference)
{
    return pt_equal(reference->library, "libc.so.6") &&
           pt_glibc_library_before_move(reference->name, "2.0");
}

/* What the symbols need beyond their version, which pt_rule_missing_version() requires. */
static void require_host_symbols(struct pt_rule_context *context, const struct pt_object *object,
                                 const struct pt_link *link, const struct pt_wanted *wanted)
{
    const char *soname = pt_path_name(link->name);
    /* A weak version may be absent, unless a symbol cannot do without it. */
    if (wanted->is_weak && wanted->symbols[PT_BINDING_OPEN].count)
        pt_require_version(context, object, soname, wanted->name);
    if (!pt_is_glibc_library(soname))
        return;
    for (enum pt_binding binding = 0; binding < PT_BINDING_COUNT; binding++) {
        pt_each(symbol, &wanted->symbols[binding]) {
            const struct reference reference = { *symbol, soname, wanted->name, false, binding };
            if (wanted->is_weak || was_ever_moved(&reference))
                pt_require_first_accepted(context, object, PT_FLOOR_GLIBC, is_refused, &reference);
        }
    }
}

/* A symbol that the env's copy lacks, and only a loader that searches on gets past. */
static bool needs_lenient_loader(const struct pt_wanted *wanted)
{
    if (wanted->is_absent && !wanted->is_weak)
        return false;
    return wanted->symbols[PT_BINDING_WEAK].count || wanted->symbols[PT_BINDING_LATER].count;
}

static void judge_on_host(struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link, const struct pt_wanted *wanted)
{
    if (!wanted->is_weak && pt_host_has_version(context, link, wanted->name) != PT_YES)
        return;
    for (enum pt_binding binding = 0; binding < PT_BINDING_COUNT; binding++) {
        pt_each(symbol, &wanted->symbols[binding]) {
            struct reference reference = { *symbol, pt_path_name(link->name), wanted->name, false,
                                           binding };
            if (!is_bound(context, object, &reference))
                refuse_on_host(context, object, &reference);
        }
    }
}

static void judge_in_env(struct pt_rule_context *context, const struct pt_object *object,
                         const struct pt_link *link, const struct pt_wanted *wanted)
{
    if (wanted->is_absent && !wanted->is_weak)
        return;
    for (enum pt_binding binding = 0; binding < PT_BINDING_COUNT; binding++) {
        if (binding == PT_BINDING_INTERPOSED ||
            (binding != PT_BINDING_OPEN && !pt_loader_is_strict(context)))
            continue;
        pt_each(symbol, &wanted->symbols[binding]) {
            struct reference reference = { *symbol, link->name, wanted->name, false, binding };
            struct pt_finding finding =
                finding_for(context, object, &reference, PT_SEVERITY_ERROR,
                            pt_format(context->arena, "needs symbols of %s that the env's %s lacks",
                                      wanted->name, link->provider->path));
            pt_add_finding(context, &finding);
        }
    }
}

void pt_rule_missing_symbol(struct pt_rule_context *context, const struct pt_object *object,
                            const struct pt_link *link)
{
    pt_each(wanted, &link->versions) {
        if (link->provider && needs_lenient_loader(wanted))
            pt_require_loader(context, object, PT_FIRST_LENIENT_LOADER);
        else if (!link->provider && !pt_link_is_provided(context, link))
            require_host_symbols(context, object, link, wanted);
    }
    if (pt_link_library_path_copy(context, link) || pt_link_private_copy(context, link))
        return;
    bool goes_to_host = pt_link_goes_to_host(context, link);
    bool is_on_host = goes_to_host && context->knows_glibc && !pt_link_is_provided(context, link) &&
                      pt_host_has_library(context, object, link) == PT_YES;
    pt_each(wanted, &link->versions) {
        if (is_on_host)
            judge_on_host(context, object, link, wanted);
        else if (link->provider && !goes_to_host)
            judge_in_env(context, object, link, wanted);
    }
}

static bool has_private_copy(const struct pt_rule_context *context, const struct pt_object *object,
                             const char *library)
{
    pt_each(link, &object->links)
        if (pt_equal(link->name, library) && pt_link_private_copy(context, link))
            return true;
    return false;
}

/* Only the target's own list of symbols can tell. */
static void warn_if_undated(struct pt_rule_context *context, const struct pt_object *object,
                            const struct reference *reference)
{
    const char *holder = library_on_target(context, reference);
    if (pt_target_has_symbol(context->target, holder, reference->name, NULL) != PT_UNKNOWN)
        return;
    struct pt_finding finding =
        finding_for(context, object, reference, PT_SEVERITY_WARNING,
                    pt_format(context->arena,
                              "needs unversioned symbols that the target's %s is not known to have",
                              reference->library));
    finding.detail = "The laptop's copy is for another architecture, and cannot tell their age.";
    finding.remedy = "Check against a profile from `ptunpack probe`, or a root folder.";
    pt_add_finding(context, &finding);
}

void pt_rule_unversioned_symbol(struct pt_rule_context *context, const struct pt_object *object)
{
    const struct pt_target *target = context->target;
    pt_each(symbol, &object->loose_symbols) {
        const char *library = symbol->library;
        if (!pt_is_glibc_library(library) && pt_policy_provides(context->policy, library))
            continue;
        const struct reference reference = { symbol->name, library, symbol->since, true,
                                             PT_BINDING_OPEN };
        pt_require_version(context, object, library, symbol->since);
        if (was_ever_moved(&reference))
            pt_require_first_accepted(context, object, PT_FLOOR_GLIBC, is_refused, &reference);

        /* Other rules report an absent library, and only the system's copy has known symbols. */
        if (!context->knows_glibc || pt_target_has_library(target, library) != PT_YES ||
            pt_target_library_find(&target->library_path, library) ||
            has_private_copy(context, object, library))
            continue;
        if (!is_bound(context, object, &reference))
            refuse_on_host(context, object, &reference);
        else if (symbol->is_undated)
            warn_if_undated(context, object, &reference);
    }
}
