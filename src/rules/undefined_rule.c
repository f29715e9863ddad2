/* Symbols that nothing on the laptop defines either. */
#include <inttypes.h>

#include "ptpack/platform/queries.h"
#include "rules.h"

static bool target_defines(const struct pt_rule_context *context, const struct pt_object *object,
                           const char *symbol)
{
    if (!context->knows_glibc || !object->scopes.count)
        return false;
    if (pt_chosen_copy_defines(context, object, symbol))
        return true;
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
    /* For any file but an extension, the finding on the unread library is enough. */
    if (!symbols.count || (undefined->unread && object->role != PT_ROLE_EXTENSION))
        return;
    uint64_t count = undefined->count - (undefined->symbols.count - symbols.count);
    struct pt_finding finding = pt_finding_on(
        context, object, undefined_severity(object),
        pt_format(context->arena, "has %" PRIu64 " undefined symbol%s", count, pt_plural(count)));
    finding.symbols = symbols;
    finding.is_routine = undefined->load == PT_ROLE_LIBRARY && !object->is_built_here;
    explain_undefined(context->arena, undefined, &finding);
    pt_add_finding(context, &finding);
}
