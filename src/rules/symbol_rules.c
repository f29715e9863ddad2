/* Symbols that the loader would look for in vain, though every version is there. */
#include <inttypes.h>

#include "context.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/queries.h"
#include "ptpack/platform/releases.h"
#include "ptpack/util/path.h"

/* A symbol that the laptop has in `library`, under `version` or, if it is loose, since then. */
struct reference {
    const char *name;
    const char *library;
    const char *version;
    bool is_loose;
};

static const char *home_on_target(const struct pt_rule_context *context,
                                  const struct reference *reference)
{
    const char *home = pt_equal(reference->library, "libc.so.6")
                           ? pt_glibc_library_before_move(reference->name, context->target->glibc)
                           : NULL;
    return home ? home : reference->library;
}

static bool is_too_new(const struct pt_rule_context *context, const struct reference *reference)
{
    if (!reference->version)
        return false;
    const char *number = pt_version_number(reference->version, "GLIBC_");
    if (reference->is_loose && number)
        return pt_version_compare(number, context->target->glibc) > 0;
    return pt_target_has_version(context->target, reference->library, reference->version) == PT_NO;
}

static bool host_defines(const struct pt_rule_context *context, const char *library,
                         const struct reference *reference)
{
    enum pt_answer answer = pt_target_has_symbol(context->target, library, reference->name,
                                                 reference->is_loose ? NULL : reference->version);
    if (answer != PT_UNKNOWN)
        return answer == PT_YES;
    return pt_equal(library, home_on_target(context, reference)) && !is_too_new(context, reference);
}

static bool is_bound_in(const struct pt_rule_context *context, const pt_strings *scope,
                        const struct reference *reference, enum pt_binding binding)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_strings libraries = pt_host_scope(work, context->target, scope);
    pt_each(library, &libraries) {
        if (host_defines(context, *library, reference))
            return true;
        if (!reference->is_loose && pt_equal(*library, reference->library) &&
            pt_loader_is_strict(context))
            return false;
    }
    return binding != PT_BINDING_OPEN;
}

static bool is_bound(const struct pt_rule_context *context, const struct pt_object *object,
                     const struct reference *reference, enum pt_binding binding)
{
    if (binding == PT_BINDING_EARLIER || host_defines(context, reference->library, reference))
        return true;
    pt_each(scope, &object->scopes)
        if (!is_bound_in(context, scope, reference, binding))
            return false;
    return true;
}

/* Without a Python, the plug-in's host is unknown, and one of the env's programs may bring it. */
static bool may_be_preloaded(const struct pt_rule_context *context, const struct pt_object *object,
                             const char *library)
{
    return !context->python && object->is_dlopened && pt_table_get(&context->of_programs, library);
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

static void refuse_on_host(struct pt_rule_context *context, const struct pt_object *object,
                           const struct reference *reference)
{
    const char *home = home_on_target(context, reference);
    bool has_moved = !pt_equal(home, reference->library) && !is_too_new(context, reference);
    enum pt_severity severity = has_moved && may_be_preloaded(context, object, home)
                                    ? PT_SEVERITY_WARNING
                                    : pt_error_if_sure(context, PT_FIGURE_GLIBC);
    const char *message =
        has_moved ? pt_format(context->arena, "needs symbols of %s that the target keeps in %s",
                              reference->library, home)
                  : pt_format(context->arena, "needs symbols%s%s that the target's %s lacks",
                              reference->version ? " of " : "", reference->version ?: "",
                              reference->library);
    struct pt_finding finding = finding_for(context, object, reference, severity, message);
    if (has_moved)
        finding.remedy = pt_format(context->arena, "Build it against glibc %s, linked to %s.",
                                   context->target->glibc, home);
    if (pt_is_glibc_library(reference->library))
        finding.ways_out |= pt_ways_around_glibc(context, object);
    pt_add_finding(context, &finding);
}

static void judge_on_host(struct pt_rule_context *context, const struct pt_object *object,
                          const struct pt_link *link, const struct pt_wanted *wanted)
{
    if (!wanted->is_weak && pt_host_has_version(context, link, wanted->name) != PT_YES)
        return;
    for (enum pt_binding binding = 0; binding < PT_BINDING_COUNT; binding++) {
        pt_each(symbol, &wanted->symbols[binding]) {
            struct reference reference = { *symbol, pt_path_name(link->name), wanted->name, false };
            if (!is_bound(context, object, &reference, binding))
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
        if (binding == PT_BINDING_EARLIER ||
            (binding != PT_BINDING_OPEN && !pt_loader_is_strict(context)))
            continue;
        pt_each(symbol, &wanted->symbols[binding]) {
            struct reference reference = { *symbol, link->name, wanted->name, false };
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
    if (pt_link_intruder(context, link) || pt_link_private_copy(context, link))
        return;
    bool goes_to_host = pt_link_goes_to_host(context, link);
    bool is_on_host = goes_to_host && context->target && !pt_link_is_provided(context, link) &&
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

/* Of a library that is absent or left to the cluster, other rules have spoken. */
static bool is_systems_to_define(const struct pt_rule_context *context, const char *library)
{
    return pt_target_has_library(context->target, library) == PT_YES &&
           !pt_target_library_find(&context->target->library_path, library) &&
           (pt_is_glibc_library(library) || !pt_policy_provides(context->policy, library));
}

void pt_rule_unversioned_symbol(struct pt_rule_context *context, const struct pt_object *object)
{
    if (!context->target)
        return;
    pt_each(symbol, &object->loose_symbols) {
        struct reference reference = { symbol->name, symbol->library, symbol->since, true };
        if (is_systems_to_define(context, symbol->library) &&
            !has_private_copy(context, object, symbol->library) &&
            !is_bound(context, object, &reference, PT_BINDING_OPEN))
            refuse_on_host(context, object, &reference);
    }
}

static bool target_defines(const struct pt_rule_context *context, const struct pt_object *object,
                           const char *symbol)
{
    if (!context->target || !object->scopes.count)
        return false;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_strings libraries = pt_host_scope(work, context->target, &object->scopes.items[0]);
    pt_each(library, &libraries)
        if (pt_target_has_symbol(context->target, *library, symbol, NULL) == PT_YES)
            return true;
    return false;
}

static enum pt_severity undefined_severity(const struct pt_object *object)
{
    const struct pt_undefined *undefined = &object->undefined;
    if (undefined->load == PT_ROLE_LIBRARY)
        return PT_SEVERITY_NOTE;
    if ((undefined->unread || undefined->lender) && !undefined->other_abi)
        return object->role == PT_ROLE_EXTENSION ? PT_SEVERITY_WARNING : PT_SEVERITY_NOTE;
    /* Python binds every symbol at import; a program binds a library's functions when called. */
    bool is_lazy = undefined->load != PT_ROLE_EXTENSION && object->role == PT_ROLE_LIBRARY &&
                   !object->binds_now;
    return is_lazy ? PT_SEVERITY_WARNING : PT_SEVERITY_ERROR;
}

static void explain_undefined(struct pt_arena *arena, const struct pt_undefined *undefined,
                              struct pt_finding *finding)
{
    if (undefined->other_abi) {
        finding->detail = pt_format(arena,
                                    "It is a C++ ABI mismatch: this file and %s were built with "
                                    "different settings of _GLIBCXX_USE_CXX11_ABI.",
                                    undefined->other_abi);
        finding->remedy = "Install or build it for the C++ ABI of that library.";
    } else if (undefined->lender) {
        finding->detail = pt_format(arena, "It loads only if %s is loaded first, with RTLD_GLOBAL.",
                                    undefined->lender);
    } else if (undefined->unread) {
        finding->detail =
            pt_format(arena, "It is unknown whether %s defines that.", undefined->unread);
    } else if (finding->severity == PT_SEVERITY_ERROR) {
        finding->remedy = "Install or build it for the versions of the libraries in this env.";
    }
}

void pt_rule_undefined_symbol(struct pt_rule_context *context, const struct pt_object *object)
{
    const struct pt_undefined *undefined = &object->undefined;
    pt_strings symbols = { 0 };
    pt_each(symbol, &undefined->symbols)
        if (!target_defines(context, object, *symbol))
            pt_push(context->arena, &symbols, *symbol);
    /* For any file but an extension, the finding on the missing library says it all. */
    if (!symbols.count || (undefined->unread && object->role != PT_ROLE_EXTENSION))
        return;
    uint64_t count = undefined->count - (undefined->symbols.count - symbols.count);
    struct pt_finding finding = pt_finding_on(
        context, object, undefined_severity(object),
        pt_format(context->arena, "has %" PRIu64 " undefined symbol%s", count, pt_plural(count)));
    finding.symbols = symbols;
    explain_undefined(context->arena, undefined, &finding);
    pt_add_finding(context, &finding);
}
