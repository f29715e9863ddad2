/* Which loads there are: a library is judged as its users load it, and alone only if it has none.
 */
#include "ptpack/loader/linker.h"

#include <string.h>

#include "ptpack/scan/outside.h"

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

static void note_load(struct pt_linker *linker, struct pt_module *start, const char *location)
{
    pt_auto(load) struct pt_load load = { 0 };
    pt_load_begin(linker, &load, start, location);
    pt_strings scope = scope_of(linker->env->arena, &load);
    for (size_t i = load.start; i < load.nodes.count; i++) {
        struct pt_node *node = load.nodes.items[i];
        struct pt_object *object = node->module ? node->module->object : NULL;
        if (!object)
            continue;
        if (!node->module->is_bound && node->parent)
            object->parent = node->parent->module->object;
        node->module->is_bound = true;
        object->load = PT_MAX(object->load, load.role);
        object->is_dlopened |= load.start > 0;
        add_scope(linker->env->arena, object, &scope);
        pt_note_links(linker, &load, node);
        pt_note_symbols(linker, &load, node);
    }
}

static bool can_start(const struct pt_module *module, enum pt_role role)
{
    const struct pt_object *object = module->object;
    return object->role == role && !object->defect && !object->other_arch;
}

static void note_loads_of(struct pt_linker *linker, enum pt_role role)
{
    pt_each(module, &linker->modules) {
        if (!can_start(*module, role))
            continue;
        if (!(*module)->aliases.count || strstr((*module)->location, "/site-packages/"))
            note_load(linker, *module, (*module)->location);
        pt_each(alias, &(*module)->aliases)
            note_load(linker, *module, *alias);
    }
}

/* Libraries that no program or extension leads to may still be opened by name. */
static void note_remaining_libraries(struct pt_linker *linker)
{
    pt_each(module, &linker->modules) {
        if (can_start(*module, PT_ROLE_LIBRARY) && !(*module)->is_reached) {
            pt_auto(load) struct pt_load trial = { 0 };
            pt_load_begin(linker, &trial, *module, (*module)->location);
        }
    }
    pt_each(module, &linker->modules)
        if (can_start(*module, PT_ROLE_LIBRARY) && !(*module)->is_reached)
            note_load(linker, *module, (*module)->location);
    /* A library that only its own libraries lead back to, or that a trial alone reached. */
    pt_each(module, &linker->modules)
        if (can_start(*module, PT_ROLE_LIBRARY) && !(*module)->is_bound)
            note_load(linker, *module, (*module)->location);
}

static const char *carried_folder(const struct pt_env *env)
{
    pt_each(root, &env->roots)
        if ((*root)->kind == PT_ROOT_GLIBC)
            return (*root)->place;
    return NULL;
}

bool pt_linker_run(struct pt_linker *linker, struct pt_env *env, const struct pt_policy *policy,
                   struct pt_error *err)
{
    *linker = (struct pt_linker){
        .env = env,
        .work = pt_arena_new(),
        .policy = policy,
        .arch = pt_scan_arch(env),
        .carried_folder = carried_folder(env),
        .err = err,
    };
    pt_laptop_learn(linker);
    pt_modules_gather(linker);
    if (!linker->arch)
        return true;
    note_loads_of(linker, PT_ROLE_PYTHON);
    note_loads_of(linker, PT_ROLE_EXTENSION);
    note_loads_of(linker, PT_ROLE_PROGRAM);
    note_remaining_libraries(linker);
    pt_each(module, &linker->modules) {
        struct pt_undefined *undefined = &(*module)->object->undefined;
        if (!undefined->count)
            *undefined = (*module)->borrowed;
        pt_strings_sort(&undefined->symbols);
    }
    return !linker->failed;
}

void pt_linker_drop(struct pt_linker *linker)
{
    pt_each(module, &linker->mapped)
        pt_elf_image_drop(&(*module)->image);
    pt_arena_drop(&linker->work);
}
