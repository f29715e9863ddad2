/* One load, breadth first, in which the first copy of a library serves all that ask for it. */
#include <string.h>

#include "model.h"
#include "ptpack/elf/symbols.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/path.h"

static void remember(struct pt_load *load, const char *name, const struct pt_search_result *found)
{
    if (name && !pt_table_get(&load->by_name, name))
        pt_table_put(load->arena, &load->by_name, name, found);
}

static const struct pt_node *inside_ancestor(const struct pt_node *parent)
{
    if (!parent)
        return NULL;
    return parent->module->file ? parent : parent->inside_ancestor;
}

static void add_node(struct pt_load *load, struct pt_search_result *found, const char *name,
                     const struct pt_node *parent)
{
    struct pt_module *module = found->module;
    if (module && module->node) {
        found->node = module->node;
        return;
    }
    found->node = pt_new(load->arena, struct pt_node);
    *found->node = (struct pt_node){
        .module = module,
        .name = name,
        .origin = found->origin,
        .parent = parent,
        .inside_ancestor = inside_ancestor(parent),
        .position = load->nodes.count,
    };
    pt_push(load->arena, &load->nodes, found->node);
    if (module) {
        module->node = found->node;
        module->is_reached |= parent != NULL;
        remember(load, module->facts->soname, found);
    }
}

static const struct pt_search_result *ask_for(struct pt_loader *loader, struct pt_load *load,
                                              const struct pt_node *asker, const char *name)
{
    /* The same $ORIGIN/x names another file for an asker in another folder. */
    struct pt_search_result *found = *name == '$' ? NULL : pt_table_get(&load->by_name, name);
    if (found)
        return found;
    found = pt_new(load->arena, struct pt_search_result);
    pt_search_library(loader, load, asker, name, found);
    add_node(load, found, name, asker);
    pt_each(variant, &found->variants)
        if ((*variant)->module->file)
            add_node(load, *variant, name, asker);
    if (found->module || pt_is_glibc_library(name) || pt_is_compiler_runtime(name))
        remember(load, name, found);
    return found;
}

/* Only the set's own: what another preload does to a load shows on the host. */
static void add_preloads(struct pt_loader *loader, struct pt_load *load)
{
    const struct pt_node *program = load->nodes.items[0];
    pt_each(entry, &loader->preloads) {
        struct pt_search_result *found = pt_new(load->arena, struct pt_search_result);
        if (strchr(*entry, '/')) {
            const char *location = pt_loader_follow(loader, *entry);
            found->module = location ? pt_table_get(&loader->by_location, location) : NULL;
            found->origin = pt_path_parent(load->arena, *entry);
            found->search = PT_SEARCH_PATH;
        } else {
            pt_search_library(loader, load, program, *entry, found);
        }
        if (found->module && found->module->file)
            add_node(load, found, *entry, program);
    }
}

static void load_from(struct pt_loader *loader, struct pt_load *load, struct pt_module *module,
                      const char *location)
{
    struct pt_search_result *found = pt_new(load->arena, struct pt_search_result);
    const char *origin = pt_loader_follow(loader, pt_path_parent(load->arena, location));
    *found = (struct pt_search_result){
        .module = module,
        .origin = origin ? origin : "",
        .search = PT_SEARCH_PATH,
    };
    load->start = load->nodes.count;
    add_node(load, found, location, NULL);
    if (load->start == 0 && (!module->object || !module->object->is_static))
        add_preloads(loader, load);
    for (size_t i = load->start; i < load->nodes.count; i++) {
        struct pt_node *node = load->nodes.items[i];
        if (!node->module)
            continue;
        pt_each(name, &node->module->facts->needed) {
            struct pt_edge edge = { *name, ask_for(loader, load, node, *name) };
            /* The libraries of the laptop's libraries say nothing about the target. */
            edge.found->node->is_asked_by_env |= node->module->file || i == 0;
            pt_push(load->arena, &node->edges, edge);
            pt_each(variant, &edge.found->variants)
                if ((*variant)->node)
                    pt_push(load->arena, &node->edges, (struct pt_edge){ *name, *variant });
        }
    }
}

/* Any program that calls dlopen has at least these. */
static struct pt_module *bare_program(struct pt_arena *arena)
{
    struct pt_elf_facts *facts = pt_new(arena, struct pt_elf_facts);
    pt_push(arena, &facts->needed, "libdl.so.2");
    pt_push(arena, &facts->needed, "libc.so.6");
    struct pt_module *program = pt_new(arena, struct pt_module);
    *program = (struct pt_module){ .location = "", .facts = facts };
    return program;
}

static void begin_empty(struct pt_load *load, const char *lib)
{
    *load = (struct pt_load){ .arena = pt_arena_new(), .lib = lib };
    load->memo = pt_new(load->arena, struct pt_load_memo);
}

void pt_load_begin_opener(struct pt_loader *loader, struct pt_load *load, const char *lib)
{
    begin_empty(load, lib);
    struct pt_module *program = loader->python ? loader->python : bare_program(load->arena);
    load_from(loader, load, program, program->location);
}

void pt_load_begin(struct pt_loader *loader, struct pt_load *load, struct pt_module *module,
                   const char *location, const char *lib)
{
    enum pt_role role = module->object->role;
    if (role == PT_ROLE_LIBRARY || role == PT_ROLE_EXTENSION)
        pt_load_begin_opener(loader, load, lib);
    else
        begin_empty(load, lib);
    load->role = role;
    load_from(loader, load, module, location);
}

void pt_load_drop(struct pt_load *load)
{
    pt_each(node, &load->nodes)
        if ((*node)->module)
            (*node)->module->node = NULL;
    pt_arena_drop(&load->arena);
}

static struct pt_node *find_first(struct pt_loader *loader, const struct pt_load *load,
                                  const struct pt_elf_query *query, bool inside)
{
    pt_each(node, &load->nodes) {
        struct pt_module *module = (*node)->module;
        if (!module || (module->file != NULL) != inside)
            continue;
        const struct pt_elf_image *image = pt_module_image(loader, module);
        if (image && pt_elf_defines(image, query, NULL))
            return *node;
    }
    return NULL;
}

struct lookup {
    const char *version;
    bool inside;
    struct pt_node *definer;
    const struct lookup *next; /* another of the same name */
};

struct pt_node *pt_load_find(struct pt_loader *loader, const struct pt_load *load,
                             const struct pt_elf_query *query, bool inside)
{
    /* Every library asks for malloc, and each search would go through all the others. */
    const struct lookup *first = pt_table_get(&load->memo->lookups, query->name);
    for (const struct lookup *known = first; known; known = known->next)
        if (known->inside == inside && pt_equal(known->version, query->version))
            return known->definer;
    struct lookup *lookup = pt_new(load->arena, struct lookup);
    *lookup =
        (struct lookup){ query->version, inside, find_first(loader, load, query, inside), first };
    pt_table_put(load->arena, &load->memo->lookups, query->name, lookup);
    return lookup->definer;
}
