/* Which loads there are: a library is judged as its users load it, and alone only if it has none.
 */
#include "model.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/loader/vital.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

#include <string.h>

static pt_strings scope_of(struct pt_arena *arena, const struct pt_load *load)
{
    pt_strings scope = { 0 };
    pt_each(node, &load->nodes)
        if ((*node)->is_asked_by_env && !((*node)->module && (*node)->module->file))
            pt_strings_add(arena, &scope, (*node)->name);
    return scope;
}

static bool is_same_scope(const pt_strings *a, const pt_strings *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (!pt_equal(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

static void add_scope(struct pt_arena *arena, struct pt_object *object, const pt_strings *scope)
{
    pt_each(known, &object->scopes)
        if (is_same_scope(known, scope))
            return;
    pt_push(arena, &object->scopes, *scope);
}

static void note_nodes(struct pt_loader *loader, const struct pt_load *load)
{
    pt_strings scope = scope_of(loader->arena, load);
    for (size_t i = load->start; i < load->nodes.count; i++) {
        struct pt_node *node = load->nodes.items[i];
        if (!node->module)
            continue;
        struct pt_object *object = node->module->object;
        object->load = PT_MAX(object->load, load->role);
        if (!node->module->file) {
            pt_note_outside_links(loader, load, node);
            continue;
        }
        if (!node->module->is_bound && node->parent && node->parent->module->file)
            object->parent = node->parent->module->object;
        node->module->is_bound = true;
        object->is_dlopened |= load->start > 0;
        add_scope(loader->arena, object, &scope);
        pt_note_links(loader, load, node);
        pt_note_symbols(loader, load, node);
    }
}

/* A load that meets $LIB is made once for each meaning. `visit` may be NULL. */
static void make_loads(struct pt_loader *loader, struct pt_module *start, const char *location,
                       void (*visit)(struct pt_loader *, const struct pt_load *))
{
    for (const char *const *lib = pt_lib_meanings; *lib; lib++) {
        pt_auto(load) struct pt_load load = { 0 };
        pt_load_begin(loader, &load, start, location, *lib);
        if (visit)
            visit(loader, &load);
        if (!load.met_lib)
            break;
    }
}

static void note_load(struct pt_loader *loader, struct pt_module *start, const char *location)
{
    make_loads(loader, start, location, note_nodes);
}

static bool can_start(const struct pt_module *module, enum pt_role role)
{
    const struct pt_object *object = module->object;
    return object->role == role && !object->defect && !object->other_arch;
}

static void note_loads_of(struct pt_loader *loader, enum pt_role role)
{
    pt_each(module, &loader->modules) {
        if (!can_start(*module, role))
            continue;
        if (!(*module)->aliases.count || strstr((*module)->location, "/site-packages/"))
            note_load(loader, *module, (*module)->location);
        pt_each(alias, &(*module)->aliases)
            note_load(loader, *module, *alias);
    }
}

static void mark_reached_from(struct pt_loader *loader, struct pt_module *library)
{
    if (can_start(library, PT_ROLE_LIBRARY) && !library->is_reached)
        make_loads(loader, library, library->location, NULL);
}

/* Libraries that no program or extension leads to may still be opened by name. */
static void note_remaining_libraries(struct pt_loader *loader)
{
    struct pt_table is_needed = { 0 };
    pt_each(module, &loader->modules) {
        pt_each(name, &(*module)->facts->needed) {
            const struct pt_module *named = pt_namesake_of(loader, pt_path_name(*name));
            if (named)
                pt_table_put(loader->work, &is_needed, named->location, named);
        }
    }
    /* Starting at the top of a chain walks it once, and not once for each of its libraries. */
    pt_each(module, &loader->modules)
        if (!pt_table_get(&is_needed, (*module)->location))
            mark_reached_from(loader, *module);
    pt_each(module, &loader->modules)
        if (pt_table_get(&is_needed, (*module)->location))
            mark_reached_from(loader, *module);

    pt_each(module, &loader->modules)
        if (can_start(*module, PT_ROLE_LIBRARY) && !(*module)->is_reached)
            note_load(loader, *module, (*module)->location);
    /* A library that only its own libraries lead back to, or that only the first pass reached. */
    pt_each(module, &loader->modules)
        if (can_start(*module, PT_ROLE_LIBRARY) && !(*module)->is_bound)
            note_load(loader, *module, (*module)->location);
}

/* The variable does not travel, so an entry that leads into the set finds nothing on a target. */
static void take_library_path(struct pt_loader *loader, const char *value)
{
    pt_strings folders = pt_library_path_folders(loader->work, value);
    pt_each(folder, &folders) {
        if (!**folder)
            continue;
        const char *path = pt_absolute_path(loader->work, *folder);
        const char *location = pt_loader_follow(loader, path);
        if (location && *location == '/')
            pt_push(loader->work, &loader->library_path, path);
        else if (location)
            pt_push(loader->work, &loader->shell_places, location);
    }
}

struct pt_loader *pt_loader_run(struct pt_arena *arena, const struct pt_loader_input *input,
                                struct pt_error *err)
{
    struct pt_loader *loader = pt_new(arena, struct pt_loader);
    *loader = (struct pt_loader){
        .files = input->files,
        .system = input->system,
        .policy = input->policy,
        .tries_own_folder = input->tries_own_folder,
        .preloads = input->preloads,
        .arena = arena,
        .work = pt_arena_new(),
        .err = err,
    };
    take_library_path(loader, input->library_path);
    pt_modules_gather(loader);
    if (!loader->files->arch)
        return loader;
    pt_each(folder, &input->activation_path)
        pt_add_search_folder(loader, &loader->activation_path,
                             (struct pt_search_folder){ .location = *folder });

    note_loads_of(loader, PT_ROLE_PYTHON);
    note_loads_of(loader, PT_ROLE_EXTENSION);
    note_loads_of(loader, PT_ROLE_PROGRAM);
    note_remaining_libraries(loader);
    pt_each(module, &loader->modules) {
        struct pt_undefined *undefined = &(*module)->object->undefined;
        if (!undefined->count)
            *undefined = (*module)->borrowed;
        pt_strings_sort(&undefined->symbols);
    }
    if (!pt_modules_were_read(loader))
        pt_loader_drop(&loader);
    return loader;
}

void pt_loader_drop(struct pt_loader **loader)
{
    if (!*loader)
        return;
    pt_each(module, &(*loader)->mapped)
        pt_elf_image_drop(&(*module)->image);
    pt_arena_drop(&(*loader)->work);
    *loader = NULL;
}

pt_objects pt_loader_objects(const struct pt_loader *loader)
{
    pt_objects objects = { 0 };
    pt_each(module, &loader->modules)
        pt_push(loader->arena, &objects, (*module)->object);
    return objects;
}

static struct pt_outside_need *find_need(const pt_outside_needs *needs, const char *name)
{
    pt_each(need, needs)
        if (pt_equal(need->name, name))
            return need;
    return NULL;
}

pt_outside_needs pt_loader_outside_needs(const struct pt_loader *loader, const char *location)
{
    pt_outside_needs needs = { 0 };
    const struct pt_module *module = pt_table_get(&loader->by_location, location);
    if (!module)
        return needs;
    pt_each(link, &module->object->links) {
        if (link->provider || link->obstacle)
            continue;
        /* Where loads disagree on a name, the first that finds a copy is the most certain. */
        struct pt_outside_need *need = find_need(&needs, link->name);
        if (need && (need->path || !link->laptop_path))
            continue;
        if (!need)
            need = pt_append(loader->arena, &needs);
        *need = (struct pt_outside_need){
            .name = link->name,
            .path = link->laptop_path,
            .is_private = link->is_private,
            .is_vital = pt_link_is_vital(module->object, link),
        };
    }
    return needs;
}

bool pt_loader_open_outside(struct pt_loader *loader, const char *path)
{
    struct pt_module *module = pt_search_outside(loader, path);
    if (!module || module->is_stand_in)
        return false;
    note_load(loader, module, module->location);
    return true;
}

const char *pt_loader_open_by_name(struct pt_loader *loader, const char *name)
{
    struct pt_search_result found = { 0 };
    if (loader->files->arch) {
        pt_auto(load) struct pt_load load = { 0 };
        pt_load_begin_opener(loader, &load, PT_LIB_64);
        pt_search_library(loader, &load, load.nodes.items[0], name, &found);
    }
    if (!found.module || found.module->is_stand_in)
        return NULL;
    if (!found.module->file)
        note_load(loader, found.module, found.module->location);
    return found.module->location;
}
