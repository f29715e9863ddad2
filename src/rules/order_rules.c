/* Faults that depend on circumstance: on what was loaded before, or on the user's modules. */
#include <string.h>

#include "context.h"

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
    const struct pt_target_library *intruder =
        link->provider ? pt_link_intruder(context, link) : NULL;
    if (!intruder)
        return;
    const struct pt_wanted *lacked = version_lacked_by(context, intruder, link);
    const char *message =
        pt_format(context->arena, "would load %s from LD_LIBRARY_PATH, ahead of the env's %s",
                  intruder->path ? intruder->path : link->name, link->provider->path);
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

/* A module that takes a library from the host, for all that are imported after it. */
struct pin {
    const struct pt_object *object;
    const struct pt_link *link;
    const struct pt_object *victim; /* the file that asks the most of the env's copy */
    const char *version;
};

typedef PT_VEC(struct pin *) pin_list;

static pin_list find_pins(const struct pt_rule_context *context, struct pt_table *by_name)
{
    pin_list pins = { 0 };
    pt_each(object, &context->needs->objects) {
        pt_each(link, &(*object)->links) {
            if (link->provider || !link->is_dlopened || !link->namesake || link->obstacle ||
                pt_host_has_library(context, *object, link) != PT_YES)
                continue;
            struct pin *first = pt_table_get(by_name, link->name);
            struct pin *pin = pt_new(context->arena, struct pin);
            *pin = (struct pin){ .object = *object, .link = link };
            pt_push(context->arena, &pins, pin);
            if (!first)
                pt_table_put(context->arena, by_name, link->name, pin);
        }
    }
    return pins;
}

static void weigh(const struct pt_rule_context *context, struct pin *pin,
                  const struct pt_object *object, const struct pt_link *link)
{
    pt_each(wanted, &link->versions) {
        if (!wanted->is_weak && pt_host_has_version(context, pin->link, wanted->name) == PT_NO &&
            (!pin->version || strverscmp(wanted->name, pin->version) > 0)) {
            pin->victim = object;
            pin->version = wanted->name;
        }
    }
}

static void warn_of(struct pt_rule_context *context, const struct pin *pin, const struct pin *first)
{
    const char *name = pin->link->name;
    struct pt_finding finding = pt_finding_on(
        context, pin->object, PT_SEVERITY_WARNING,
        pt_format(context->arena, "takes the system's %s, so the import order decides", name));
    finding.library = name;
    finding.version = first->version;
    finding.detail =
        pt_format(context->arena, "Imported after it, %s gets that copy too, without %s.",
                  first->victim->path, first->version);
    finding.remedy = pt_format(
        context->arena, "Import it last, or name the env's %s in LD_PRELOAD.", pin->link->namesake);
    pt_add_finding(context, &finding);
}

void pt_rule_import_order(struct pt_rule_context *context)
{
    if (!context->fits)
        return;
    struct pt_table by_name = { 0 };
    pin_list pins = find_pins(context, &by_name);
    pt_each(object, &context->needs->objects) {
        pt_each(link, &(*object)->links) {
            struct pin *first = pt_table_get(&by_name, link->name);
            if (first && link->provider && link->is_dlopened)
                weigh(context, first, *object, link);
        }
    }
    pt_each(pin, &pins) {
        const struct pin *first = pt_table_get(&by_name, (*pin)->link->name);
        if (first->victim)
            warn_of(context, *pin, first);
    }
}
