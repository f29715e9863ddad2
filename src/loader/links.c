/* Notes in an object which libraries a load gives it, and the versions that it asks of them. */
#include "model.h"
#include "ptpack/elf/symbols.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/releases.h"
#include "ptpack/util/path.h"

/* Rules look up glibc's symbols on the target; those of other libraries only name the cause. */
enum {
    MOST_SYMBOLS_TO_BLAME = 24
};

static void gather_versions(const struct pt_load *load, const struct pt_node *node,
                            pt_strings *versions, bool *seen)
{
    const struct pt_module *module = node->module;
    if (seen[node->position] || !module || module->file || pt_is_glibc_library(node->name))
        return;
    seen[node->position] = true;
    pt_each(need, &module->facts->needed_versions)
        pt_push(load->arena, versions, need->version);
    pt_each(edge, &node->edges)
        gather_versions(load, edge->found->node, versions, seen);
}

static const char *glibc_floor_of(const struct pt_load *load, const struct pt_node *node)
{
    if (!node->module->glibc_floor) {
        pt_strings versions = { 0 };
        gather_versions(load, node, &versions, pt_alloc(load->arena, load->nodes.count));
        node->module->glibc_floor = pt_highest_version(&versions, "GLIBC_");
    }
    return node->module->glibc_floor;
}

static bool serves(const struct pt_load *load, const struct pt_edge *edge, const char *library)
{
    if (pt_equal(edge->name, library))
        return true;
    const struct pt_search_result *loaded = pt_table_get(&load->by_name, library);
    return loaded && loaded->node == edge->found->node;
}

/* Versions may be asked of any loaded library, even one that is not in DT_NEEDED. */
static void add_unlisted_edges(const struct pt_load *load, struct pt_node *node)
{
    pt_each(need, &node->module->facts->needed_versions) {
        bool is_listed = pt_strings_contain(&node->module->facts->needed, need->library);
        pt_each(edge, &node->edges)
            is_listed = is_listed || serves(load, edge, need->library);
        if (is_listed)
            continue;
        struct pt_search_result *found = pt_table_get(&load->by_name, need->library);
        if (!found) {
            found = pt_new(load->arena, struct pt_search_result);
            found->obstacle =
                pt_is_loader_name(need->library) ? PT_OBSTACLE_NONE : PT_OBSTACLE_UNLINKED;
        }
        pt_push(load->arena, &node->edges, (struct pt_edge){ need->library, found });
    }
}

static struct pt_link link_for(const struct pt_loader *loader, const struct pt_load *load,
                               const struct pt_edge *edge)
{
    const struct pt_search_result *found = edge->found;
    const struct pt_module *module = found->module;
    bool is_in_set = module && module->file;
    const struct pt_module *laptop_copy = is_in_set ? found->shadowed : module;
    struct pt_link link = {
        .name = edge->name,
        .provider = is_in_set ? module->object : NULL,
        .search = found->search,
        .variant = is_in_set ? found->variant : NULL,
        .lacks_plain_copy = is_in_set && found->lacks_plain_copy,
        .lib = load->met_lib ? load->lib : NULL,
        .obstacle = found->obstacle,
        .laptop_path = laptop_copy && !laptop_copy->is_stand_in ? laptop_copy->location : NULL,
    };
    link.is_private = link.laptop_path && !pt_is_system_path(load->arena, link.laptop_path);
    const struct pt_module *namesake = link.provider ? NULL : pt_namesake_of(loader, edge->name);
    if (link.obstacle)
        link.namesake = found->obstacle_location;
    else if (namesake)
        link.namesake = namesake->location;
    return link;
}

static struct pt_link *find_link(const struct pt_object *object, const struct pt_link *like)
{
    pt_each(link, &object->links)
        if (link->provider == like->provider && link->laptop_path == like->laptop_path &&
            link->obstacle == like->obstacle && pt_equal(link->name, like->name) &&
            pt_equal(link->variant, like->variant))
            return link;
    return NULL;
}

static bool provider_defines(struct pt_loader *loader, const struct pt_search_result *found,
                             const struct pt_elf_query *query)
{
    const struct pt_elf_image *image = pt_module_image(loader, found->module);
    return !image || pt_elf_defines(image, query, NULL);
}

static void note_symbol(struct pt_loader *loader, const struct pt_load *load,
                        const struct pt_edge *edge, const struct pt_import *import,
                        struct pt_wanted *wanted)
{
    const struct pt_search_result *found = edge->found;
    struct pt_elf_query query = pt_elf_query_for(import->name, wanted->name);
    bool is_met_inside = found->module && found->module->file && !wanted->is_absent;
    if (is_met_inside && provider_defines(loader, found, &query))
        return;
    const struct pt_node *definer = pt_load_find(loader, load, &query, true);
    if (!definer && is_met_inside)
        definer = pt_load_find(loader, load, &query, false);
    enum pt_binding binding = import->weak ? PT_BINDING_WEAK : PT_BINDING_OPEN;
    if (definer)
        binding = found->node && definer->position > found->node->position ? PT_BINDING_LATER
                                                                           : PT_BINDING_INTERPOSED;
    pt_strings *symbols = &wanted->symbols[binding];
    if (symbols->count < MOST_SYMBOLS_TO_BLAME || pt_is_glibc_library(edge->name))
        pt_push(loader->arena, symbols, import->name);
}

static bool lacks_version(const struct pt_module *module, const char *version)
{
    /* The loader asks nothing of a library that defines no versions at all. */
    return module && !module->is_stand_in && module->facts->defined_versions.count &&
           !pt_strings_contain(&module->facts->defined_versions, version);
}

static void note_versions(struct pt_loader *loader, const struct pt_load *load,
                          const struct pt_elf_facts *facts, const struct pt_edge *edge,
                          struct pt_link *link)
{
    pt_each(need, &facts->needed_versions) {
        if (!serves(load, edge, need->library))
            continue;
        struct pt_wanted *wanted = pt_append(loader->arena, &link->versions);
        wanted->name = need->version;
        wanted->is_weak = need->weak;
        wanted->is_absent = lacks_version(edge->found->module, need->version);
        pt_each(import, &facts->imports)
            if (import->need == need)
                note_symbol(loader, load, edge, import, wanted);
        for (size_t binding = 0; binding < PT_BINDING_COUNT; binding++)
            pt_strings_sort(&wanted->symbols[binding]);
    }
}

/* --provided leaves the laptop's name for a folder of the env in the search path, for --map. */
static void add_vacated_folders(const struct pt_loader *loader, const struct pt_elf_facts *facts,
                                struct pt_link *link)
{
    const char *text = facts->runpath.text ? facts->runpath.text : facts->rpath.text;
    if (!text || link->provider || !loader->policy ||
        !pt_policy_provides(loader->policy, link->name))
        return;
    pt_strings entries = pt_split(loader->arena, text, ':');
    pt_each(entry, &entries) {
        const char *location = **entry == '/' ? pt_loader_follow(loader, *entry) : NULL;
        if (location && *location != '/')
            pt_strings_add(loader->arena, &link->outside_folders, *entry);
    }
}

static const char *shell_folder_of(const struct pt_loader *loader, const char *name)
{
    pt_each(place, &loader->shell_places) {
        const char *location = pt_loader_follow(loader, pt_path_join(loader->work, *place, name));
        if (location && pt_table_get(&loader->by_location, location))
            return *place;
    }
    return NULL;
}

static struct pt_link *add_link(struct pt_loader *loader, const struct pt_load *load,
                                const struct pt_module *module, const struct pt_edge *edge,
                                const struct pt_link *like)
{
    struct pt_arena *arena = loader->arena;
    struct pt_link *link = pt_append(arena, &module->object->links);
    *link = *like;
    if (link->namesake)
        link->shell_folder = shell_folder_of(loader, link->name);
    if (link->laptop_path && !link->provider)
        link->laptop_glibc = glibc_floor_of(load, edge->found->node);
    pt_each(folder, &edge->found->outside_folders)
        pt_push(arena, &link->outside_folders, *folder);
    add_vacated_folders(loader, module->facts, link);
    note_versions(loader, load, module->facts, edge, link);
    return link;
}

void pt_note_links(struct pt_loader *loader, const struct pt_load *load, struct pt_node *node)
{
    add_unlisted_edges(load, node);
    pt_each(edge, &node->edges) {
        struct pt_link like = link_for(loader, load, edge);
        struct pt_link *link = find_link(node->module->object, &like);
        if (!link)
            link = add_link(loader, load, node->module, edge, &like);
        /* LD_LIBRARY_PATH can intrude if any load finds the provider that way. */
        if (like.search == PT_SEARCH_RUNPATH ||
            (like.provider && pt_link_yields_to_library_path(&like)))
            link->search = like.search;
        if (!pt_equal(link->lib, like.lib))
            link->lib = NULL;
        link->lacks_plain_copy |= like.lacks_plain_copy;
        link->is_dlopened |= load->start > 0;
    }
}

void pt_note_outside_links(struct pt_loader *loader, const struct pt_load *load,
                           const struct pt_node *node)
{
    struct pt_object *object = node->module->object;
    pt_each(edge, &node->edges) {
        struct pt_link link = link_for(loader, load, edge);
        if (!find_link(object, &link))
            pt_push(loader->work, &object->links, link);
    }
}
