/* Notes in an object the unversioned references that its load does not meet inside the roots. */
#include <string.h>

#include "model.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/releases.h"

/* A plug-in can leave thousands open by design. */
enum {
    MOST_UNDEFINED_KEPT = 32
};

static bool defines(struct pt_loader *loader, struct pt_module *module,
                    const struct pt_elf_query *query)
{
    const struct pt_elf_image *image = module ? pt_module_image(loader, module) : NULL;
    return image && pt_elf_defines(image, query, NULL);
}

/* Each architecture has its own history, so a stand-in shows only that the table is too old. */
static const char *date_without_stand_in(const struct pt_loader *loader, const char *library,
                                         const char *symbol, const char *stand_in_version)
{
    const char *number = stand_in_version ? pt_version_number(stand_in_version, "GLIBC_") : NULL;
    bool is_in_table = pt_equal(loader->files->arch, "aarch64") && pt_is_glibc_library(library) &&
                       !pt_equal(library, "libmvec.so.1") && number &&
                       pt_version_compare(number, PT_LAST_ARM_GLIBC) <= 0;
    return is_in_table ? pt_glibc_arm_version_of(symbol) : NULL;
}

static void note_loose(struct pt_loader *loader, struct pt_object *object,
                       const struct pt_node *definer, const struct pt_elf_query *query)
{
    const char *since = NULL;
    pt_elf_defines(definer->module->image, query, &since);
    if (definer->module->is_stand_in)
        since = date_without_stand_in(loader, definer->name, query->name, since);
    *pt_append(loader->arena, &object->loose_symbols) = (struct pt_loose_symbol){
        .name = query->name,
        .library = definer->name,
        .since = since ? pt_strdup(loader->arena, since) : NULL,
        .is_undated = definer->module->is_stand_in && !since,
    };
}

/* The env's copy of a library that the load takes from elsewhere, or lacks. */
static struct pt_module *namesake_for(const struct pt_loader *loader, const struct pt_node *node)
{
    return node->module && node->module->file ? NULL : pt_namesake_of(loader, node->name);
}

static const char *first_unread(const struct pt_loader *loader, const struct pt_load *load)
{
    pt_each(node, &load->nodes) {
        const struct pt_module *module = (*node)->module;
        if (!(*node)->is_asked_by_env || pt_is_glibc_library((*node)->name))
            continue;
        /* The cluster's copy of a provided library is not the one that could be read here. */
        bool is_provided = loader->policy && pt_policy_provides(loader->policy, (*node)->name);
        if (module ? module->facts->defect || (is_provided && !module->file)
                   : !namesake_for(loader, *node))
            return (*node)->name;
    }
    return NULL;
}

static const struct pt_load_memo *gaps_of(const struct pt_loader *loader,
                                          const struct pt_load *load)
{
    struct pt_load_memo *memo = load->memo;
    if (memo->has_gaps)
        return memo;
    memo->has_gaps = true;
    memo->unread = first_unread(loader, load);
    pt_each(node, &load->nodes)
        if (namesake_for(loader, *node))
            pt_push(load->arena, &memo->namesakes, namesake_for(loader, *node));
    return memo;
}

static bool namesake_defines(struct pt_loader *loader, const struct pt_load *load,
                             const struct pt_elf_query *query)
{
    const struct pt_load_memo *gaps = gaps_of(loader, load);
    pt_each(namesake, &gaps->namesakes)
        if (defines(loader, *namesake, query))
            return true;
    return false;
}

/* Any library of the env may have been loaded before, with RTLD_GLOBAL. */
static const char *find_lender(struct pt_loader *loader, const struct pt_elf_query *query)
{
    pt_each(module, &loader->modules) {
        const struct pt_object *object = (*module)->object;
        if (object->role != PT_ROLE_PROGRAM && !object->other_arch &&
            defines(loader, *module, query))
            return object->path;
    }
    return NULL;
}

static const char *find_other_abi(struct pt_loader *loader, const struct pt_load *load,
                                  const char *symbol)
{
    pt_each(node, &load->nodes) {
        struct pt_module *module = namesake_for(loader, *node);
        if (!module)
            module = (*node)->module;
        const struct pt_elf_image *image =
            module && module->file ? pt_module_image(loader, module) : NULL;
        if (image && pt_defines_for_other_abi(image, symbol))
            return module->location;
    }
    return NULL;
}

static void add_undefined(struct pt_loader *loader, const struct pt_load *load,
                          struct pt_undefined *undefined, const char *symbol)
{
    /* The loads come in order of certainty. */
    if (undefined->count++ == 0) {
        undefined->load = load->role;
        undefined->unread = gaps_of(loader, load)->unread;
    }
    if (undefined->count > MOST_UNDEFINED_KEPT)
        return;
    pt_push(loader->arena, &undefined->symbols, symbol);
    /* The search reads every export, so a likelier cause rules out all but the plain suspects. */
    bool is_suspect = !undefined->unread || strstr(symbol, "cxx11") || strstr(symbol, "Ss");
    if (load->role == PT_ROLE_EXTENSION && is_suspect && !undefined->lender &&
        !undefined->other_abi)
        undefined->other_abi = find_other_abi(loader, load, symbol);
}

static void note_open(struct pt_loader *loader, const struct pt_load *load,
                      struct pt_module *module, const struct pt_elf_query *query)
{
    bool is_pythons = pt_starts_with(query->name, "Py") || pt_starts_with(query->name, "_Py");
    /* libthread_db and gconv's modules leave symbols to the programs that open them. */
    if (module->file->is_carried_glibc || (is_pythons && !loader->python && load->start > 0) ||
        namesake_defines(loader, load, query))
        return;
    /* Past that many open symbols, a lender for the rest would change nothing. */
    bool may_borrow =
        load->role == PT_ROLE_EXTENSION && module->object->undefined.count < MOST_UNDEFINED_KEPT;
    const char *lender = may_borrow ? find_lender(loader, query) : NULL;
    if (lender && !module->borrowed.lender)
        module->borrowed.lender = lender;
    add_undefined(loader, load, lender ? &module->borrowed : &module->object->undefined,
                  query->name);
}

/* The module that defines the symbol inside the roots, or the node's own once the need is noted. */
static struct pt_module *find_definer(struct pt_loader *loader, const struct pt_load *load,
                                      const struct pt_node *node, const char *symbol,
                                      struct pt_module *likely)
{
    struct pt_module *module = node->module;
    struct pt_elf_query query = pt_elf_query_for(symbol, NULL);
    /* Any definer inside will do. Mostly it is the last symbol's, or one that the file links to. */
    if (defines(loader, likely, &query))
        return likely;
    pt_each(edge, &node->edges) {
        struct pt_module *linked = edge->found->module;
        if (linked && linked->file && defines(loader, linked, &query))
            return linked;
    }
    const struct pt_node *definer = pt_load_find(loader, load, &query, true);
    if (definer)
        return definer->module;
    definer = pt_load_find(loader, load, &query, false);
    if (definer)
        note_loose(loader, module->object, definer, &query);
    else
        note_open(loader, load, module, &query);
    return module;
}

void pt_note_symbols(struct pt_loader *loader, const struct pt_load *load,
                     const struct pt_node *node)
{
    struct pt_module *module = node->module;
    const struct pt_elf_facts *facts = module->facts;
    if (!module->definers)
        module->definers = pt_alloc(loader->work, facts->imports.count * sizeof *module->definers);
    struct pt_module *likely = NULL;
    for (size_t i = 0; i < facts->imports.count; i++) {
        const struct pt_import *import = &facts->imports.items[i];
        bool is_met = module->definers[i] && module->definers[i]->node;
        if (import->need || import->weak || is_met)
            continue;
        module->definers[i] = find_definer(loader, load, node, import->name, likely);
        if (module->definers[i] != module)
            likely = module->definers[i];
    }
}
