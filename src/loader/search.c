/*
 * The loader's search for one library. The laptop's folders do not travel, so a copy found there
 * does not end the search: a later one in the env is what the target would load.
 */
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/loader/linker.h"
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
    struct pt_linker *linker;
    struct pt_arena *arena;
    const char *name;
    struct pt_found *found;
};

static void examine_inside(const struct pt_linker *linker, struct candidate *candidate)
{
    const struct pt_file *file = pt_env_find(linker->env, candidate->location);
    const struct pt_elf_facts *facts = file ? file->elf : NULL;
    if (facts && facts->is_foreign)
        candidate->obstacle = PT_OBSTACLE_OTHER_ARCH;
    else if (!facts || facts->is_debug_file || (facts->type != ET_DYN && !facts->defect))
        candidate->obstacle = PT_OBSTACLE_NOT_LIBRARY;
    else
        candidate->module = pt_table_get(&linker->by_location, candidate->location);
}

static void examine_outside(struct pt_linker *linker, struct candidate *candidate)
{
    struct pt_module *module = pt_module_outside(linker, candidate->location);
    if (!module || !module->facts->is_dynamic || module->facts->type != ET_DYN)
        return;
    const char *soname = module->facts->soname;
    bool may_stand_in = soname && pt_equal(pt_elf_arch(module->facts), linker->laptop_arch) &&
                        (pt_is_glibc_library(soname) || pt_is_compiler_runtime(soname));
    if (!module->is_stand_in || may_stand_in)
        candidate->module = module;
}

static const struct candidate *candidate_at(struct pt_linker *linker, const char *path)
{
    struct candidate *candidate = pt_table_get(&linker->candidates, path);
    if (candidate)
        return candidate;
    candidate = pt_new(linker->work, struct candidate);
    pt_table_put(linker->work, &linker->candidates, pt_strdup(linker->work, path), candidate);
    candidate->location = pt_search_follow(linker, path);
    if (!candidate->location)
        return candidate;
    if (*candidate->location == '/')
        examine_outside(linker, candidate);
    else
        examine_inside(linker, candidate);
    /* $ORIGIN is the folder of the name that was opened, even if that is a symlink. */
    candidate->origin = pt_search_follow(linker, pt_path_parent(linker->work, path));
    if (!candidate->origin)
        candidate->origin = pt_path_parent(linker->work, candidate->location);
    return candidate;
}

/* True if the search ends here. */
static bool try_path(const struct search *search, const char *path, enum pt_search step)
{
    const struct candidate *candidate = candidate_at(search->linker, path);
    struct pt_found *found = search->found;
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

static bool try_search_path(const struct search *search, const struct pt_node *owner,
                            const char *text, enum pt_search step)
{
    if (!text)
        return false;
    const pt_strings *folders = pt_search_folders(search->linker, text, owner->origin);
    pt_each(folder, folders) {
        if (**folder == '/')
            pt_strings_add(search->arena, &search->found->outside_folders, *folder);
        if (try_path(search, pt_path_join(search->arena, *folder, search->name), step))
            return true;
    }
    return false;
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
    for (const struct pt_node *owner = asker; owner && owner != program; owner = owner->parent)
        if (try_rpath_of(search, owner))
            return true;
    return try_rpath_of(search, program);
}

/* The target has neither the laptop's variable nor its cache, so they never find the env's copy. */
static void try_laptop_path(const struct search *search, const char *path, enum pt_search step)
{
    const struct pt_module *module = candidate_at(search->linker, path)->module;
    if (!search->found->module && module && !module->file)
        try_path(search, path, step);
}

static void try_laptop_folders(const struct search *search, const pt_strings *folders,
                               enum pt_search step)
{
    pt_each(folder, folders)
        if (!search->found->module)
            try_laptop_path(search, pt_path_join(search->arena, *folder, search->name), step);
}

static void search_by_name(const struct search *search, const struct pt_load *load,
                           const struct pt_node *asker)
{
    const struct pt_linker *linker = search->linker;
    const char *runpath = asker->module->facts->runpath.text;
    if (linker->carried_folder && pt_is_glibc_library(search->name) &&
        try_path(search, pt_path_join(search->arena, linker->carried_folder, search->name),
                 PT_SEARCH_PATH))
        return;
    if (runpath ? try_search_path(search, asker, runpath, PT_SEARCH_RUNPATH)
                : try_inherited_rpaths(search, load, asker))
        return;
    /* Of the laptop's own copies, the variable's comes ahead of a RUNPATH's. */
    struct pt_module *named = runpath ? search->found->module : NULL;
    if (named)
        search->found->module = NULL;
    try_laptop_folders(search, &linker->laptop_library_path, PT_SEARCH_VARIABLE);
    search->found->module = search->found->module ?: named;
    const char *cached = pt_table_get(&linker->laptop_cache, search->name);
    if (cached)
        try_laptop_path(search, cached, PT_SEARCH_DEFAULT);
    try_laptop_folders(search, &linker->laptop_folders, PT_SEARCH_DEFAULT);
}

static void search_by_path(const struct search *search, const struct pt_node *asker)
{
    pt_strings locations = pt_search_expand(search->linker, search->name, asker->origin);
    pt_each(location, &locations)
        if (try_path(search, *location, PT_SEARCH_PATH))
            return;
}

void pt_search_library(struct pt_linker *linker, const struct pt_load *load,
                       const struct pt_node *asker, const char *name, struct pt_found *found)
{
    struct search search = { linker, load->arena, name, found };
    if (strchr(name, '/'))
        search_by_path(&search, asker);
    else
        search_by_name(&search, load, asker);
    if (found->obstacle == PT_OBSTACLE_NOT_LIBRARY)
        found->module = NULL;
    else if (found->module)
        found->obstacle = PT_OBSTACLE_NONE;
}
