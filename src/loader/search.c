/*
 * The loader's search for one library. The laptop's folders do not travel, so a copy found there
 * does not end the search: a later one in the env is what the target would load.
 */
#include <string.h>

#include "model.h"
#include "ptpack/elf/read.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/path.h"

/* What the loader makes of one path. With neither module nor obstacle, it moves on. */
struct candidate {
    struct pt_module *module;
    enum pt_obstacle obstacle;
    const char *location;
    const char *origin;
};

struct search {
    struct pt_loader *loader;
    struct pt_arena *arena;
    const char *name;
    struct pt_search_result *found;
    const char *lib; /* the meaning of $LIB */
};

static void examine_inside(const struct pt_loader *loader, struct candidate *candidate)
{
    const struct pt_loader_file *file = pt_table_get(&loader->files_by_path, candidate->location);
    const struct pt_elf_facts *facts = file ? file->facts : NULL;
    if (facts && pt_elf_is_foreign(facts, loader->files->arch))
        candidate->obstacle = PT_OBSTACLE_OTHER_ARCH;
    else if (!facts || facts->is_debug_file || (facts->type != ET_DYN && !facts->defect))
        candidate->obstacle = PT_OBSTACLE_NOT_LIBRARY;
    else
        candidate->module = pt_table_get(&loader->by_location, candidate->location);
}

static void examine_outside(struct pt_loader *loader, struct candidate *candidate)
{
    struct pt_module *module = pt_module_outside(loader, candidate->location);
    if (!module || !module->facts->is_dynamic || module->facts->type != ET_DYN)
        return;
    const char *soname = module->facts->soname;
    bool may_stand_in = soname && pt_equal(pt_elf_arch(module->facts), loader->system->arch) &&
                        (pt_is_glibc_library(soname) || pt_is_compiler_runtime(soname));
    if (!module->is_stand_in || may_stand_in)
        candidate->module = module;
}

static const struct candidate *candidate_at(struct pt_loader *loader, const char *path)
{
    struct candidate *candidate = pt_table_get(&loader->candidates, path);
    if (candidate)
        return candidate;
    candidate = pt_new(loader->work, struct candidate);
    pt_table_put(loader->work, &loader->candidates, pt_strdup(loader->work, path), candidate);
    candidate->location = pt_loader_follow(loader, path);
    if (!candidate->location)
        return candidate;
    if (*candidate->location == '/')
        examine_outside(loader, candidate);
    else
        examine_inside(loader, candidate);
    /* $ORIGIN is the folder of the name that was opened, even if that is a symlink. */
    candidate->origin = pt_loader_follow(loader, pt_path_parent(loader->work, path));
    if (!candidate->origin)
        candidate->origin = pt_path_parent(loader->work, candidate->location);
    return candidate;
}

struct pt_module *pt_search_outside(struct pt_loader *loader, const char *path)
{
    struct pt_module *module = candidate_at(loader, path)->module;
    return module && !module->file ? module : NULL;
}

/* True if the search ends here. */
static bool try_path(const struct search *search, const char *path, enum pt_search step)
{
    const struct candidate *candidate = candidate_at(search->loader, path);
    struct pt_search_result *found = search->found;
    if (candidate->obstacle) {
        found->obstacle = candidate->obstacle;
        found->obstacle_location = candidate->location;
        return candidate->obstacle == PT_OBSTACLE_NOT_LIBRARY;
    }
    if (!candidate->module || (found->module && !candidate->module->file))
        return false;
    found->shadowed = found->module;
    found->module = candidate->module;
    found->origin = candidate->origin;
    found->search = step;
    return candidate->module->file;
}

/* Only some hosts search that folder, so what it holds never ends the search. */
static void try_variant(const struct search *search, const char *path, const char *hosts,
                        enum pt_search step)
{
    const struct candidate *candidate = candidate_at(search->loader, path);
    if (!candidate->module)
        return;
    struct pt_search_result *variant = pt_new(search->arena, struct pt_search_result);
    *variant = (struct pt_search_result){
        .module = candidate->module,
        .origin = candidate->origin,
        .search = step,
        .variant = hosts,
    };
    pt_push(search->arena, &search->found->variants, variant);
}

static bool try_folders(const struct search *search, const pt_search_folders *folders,
                        enum pt_search step)
{
    pt_each(folder, folders) {
        if (*folder->location == '/') {
            pt_strings_add(search->arena, &search->found->outside_folders, folder->location);
        } else if (folder->lib) {
            search->found->met_lib = true;
            if (!pt_equal(folder->lib, search->lib))
                continue;
        }
        const char *path = pt_path_join(search->arena, folder->location, search->name);
        if (folder->variant)
            try_variant(search, path, folder->variant, step);
        else if (try_path(search, path, step))
            return true;
    }
    return false;
}

static bool try_search_path(const struct search *search, const struct pt_node *owner,
                            const char *text, enum pt_search step)
{
    return text &&
           try_folders(search, pt_folders_of_path(search->loader, text, owner->origin), step);
}

static bool try_rpath_of(const struct search *search, const struct pt_node *owner)
{
    const struct pt_elf_facts *facts = owner->module->facts;
    return !facts->runpath.text &&
           try_search_path(search, owner, facts->rpath.text, PT_SEARCH_RPATH);
}

static bool try_inherited_rpaths(const struct search *search, const struct pt_load *load,
                                 const struct pt_node *asker)
{
    const struct pt_node *program = load->nodes.items[0];
    for (const struct pt_node *owner = asker; owner && owner != program;) {
        if (try_rpath_of(search, owner))
            return true;
        /* Once there is an outside copy, only the set's own search paths can do better. */
        owner = search->found->module ? owner->inside_ancestor : owner->parent;
    }
    return try_rpath_of(search, program);
}

/*
 * Takes the first outside library at these paths, if there is one. A target has neither the
 * laptop's variable nor its cache, so they never find a copy in the set.
 */
static void try_outside_paths(const struct search *search, const pt_strings *paths,
                              enum pt_search step)
{
    pt_each(path, paths) {
        if (pt_search_outside(search->loader, *path)) {
            search->found->module = NULL;
            try_path(search, *path, step);
            return;
        }
    }
}

static void search_by_name(const struct search *search, const struct pt_load *load,
                           const struct pt_node *asker)
{
    const struct pt_loader *loader = search->loader;
    const char *runpath = asker->module->facts->runpath.text;
    if (loader->files->carried_glibc && pt_is_glibc_library(search->name) &&
        try_path(search, pt_path_join(search->arena, loader->files->carried_glibc, search->name),
                 PT_SEARCH_PATH))
        return;
    if (!runpath && try_inherited_rpaths(search, load, asker))
        return;
    if (try_folders(search, &loader->activation_path, PT_SEARCH_VARIABLE))
        return;
    bool is_found_before_shell = search->found->module != NULL;
    if (try_search_path(search, asker, runpath, PT_SEARCH_RUNPATH))
        return;

    /* The calling shell's variable does not travel, but it does come before a RUNPATH. */
    if (!is_found_before_shell) {
        pt_strings paths = { 0 };
        pt_each(folder, &loader->library_path)
            pt_push(search->arena, &paths, pt_path_join(search->arena, *folder, search->name));
        try_outside_paths(search, &paths, PT_SEARCH_VARIABLE);
    }
    if (!search->found->module) {
        pt_strings paths = pt_system_default_paths(loader->system, search->arena, search->name);
        try_outside_paths(search, &paths, PT_SEARCH_DEFAULT);
    }
    if (!search->found->module && loader->tries_own_folder && *asker->module->location == '/') {
        pt_strings paths = { 0 };
        pt_push(search->arena, &paths, pt_path_join(search->arena, asker->origin, search->name));
        try_outside_paths(search, &paths, PT_SEARCH_VARIABLE);
    }
}

static void search_by_path(const struct search *search, const struct pt_node *asker)
{
    pt_strings locations =
        pt_expand_tokens(search->arena, search->name, asker->origin, search->loader->files->arch);
    pt_each(location, &locations)
        if (try_path(search, *location, PT_SEARCH_PATH))
            return;
}

static void search_with_lib(struct pt_loader *loader, const struct pt_load *load,
                            const struct pt_node *asker, const char *name, const char *lib,
                            struct pt_search_result *found)
{
    struct search search = { loader, load->arena, name, found, lib };
    if (strchr(name, '/'))
        search_by_path(&search, asker);
    else
        search_by_name(&search, load, asker);
    if (found->obstacle == PT_OBSTACLE_NOT_LIBRARY)
        found->module = NULL;
    else if (found->module)
        found->obstacle = PT_OBSTACLE_NONE;

    /* With no copy that every host finds, the plainest variant stands for the library. */
    if (!found->module && found->obstacle != PT_OBSTACLE_NOT_LIBRARY && found->variants.count) {
        const struct pt_search_result *last = found->variants.items[--found->variants.count];
        found->module = last->module;
        found->origin = last->origin;
        found->search = last->search;
        found->variant = last->variant;
        found->lacks_plain_copy = true;
        found->obstacle = PT_OBSTACLE_NONE;
    }
}

static bool is_in_set(const struct pt_search_result *found)
{
    return found->module && found->module->file;
}

void pt_search_library(struct pt_loader *loader, struct pt_load *load, const struct pt_node *asker,
                       const char *name, struct pt_search_result *found)
{
    search_with_lib(loader, load, asker, name, load->lib, found);
    load->met_lib |= found->met_lib;
    bool is_found_by_all = is_in_set(found) && !found->variant;
    if (!found->met_lib || is_found_by_all || found->obstacle == PT_OBSTACLE_NOT_LIBRARY)
        return;

    /* The set's copy may lie where only a loader with the other meaning of $LIB looks. */
    const char *other_lib = pt_equal(load->lib, PT_LIB_64) ? PT_LIB_MULTIARCH : PT_LIB_64;
    struct pt_search_result other = { 0 };
    search_with_lib(loader, load, asker, name, other_lib, &other);
    if (is_in_set(&other) && (!other.variant || !is_in_set(found))) {
        *found = other;
        found->variant = other_lib;
        found->variants.count = 0; /* the other load has them */
    }
}
