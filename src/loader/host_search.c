#include "ptpack/loader/host.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* Stands in the table for a path at which the loader finds nothing, and moves on. */
static const struct pt_host_file nothing;

static void add_preloads(struct pt_host_search *search, const char *text, const char *source)
{
    char *rest;
    for (const char *entry = strtok_r(pt_strdup(search->arena, text), " \t:", &rest); entry;
         entry = strtok_r(NULL, " \t:", &rest))
        pt_push(search->arena, &search->preloads, (struct pt_preload){ entry, source });
}

static bool is_tree_active(const struct pt_host_search *search)
{
    const char *active = getenv("PTPACK_ACTIVE");
    return active && search->tree && pt_equal(pt_real_path(search->arena, active), search->tree);
}

static void read_preloads(struct pt_host_search *search)
{
    struct pt_arena *arena = search->arena;
    if (!is_tree_active(search))
        pt_each(entry, &search->needs->preloads)
            pt_push(arena, &search->preloads, (struct pt_preload){ *entry, PT_PRELOAD_ACTIVATION });
    add_preloads(search, getenv(PT_PRELOAD_VARIABLE) ?: "", PT_PRELOAD_VARIABLE);
    /* The loader, too, does without a file that it cannot read. */
    pt_strings lines = pt_split(arena, pt_read_text(arena, AT_FDCWD, PT_PRELOAD_FILE) ?: "", '\n');
    pt_each(line, &lines)
        add_preloads(search, pt_memdup(arena, *line, strcspn(*line, "#")), PT_PRELOAD_FILE);
}

/* The needs list no symlinks, but those of a library lie beside it. */
static void add_alias(struct pt_host_search *search, const struct pt_object *object,
                      const char *name)
{
    if (!name || strchr(name, '/'))
        return;
    struct pt_arena *arena = search->arena;
    const char *location = pt_path_join(arena, pt_path_parent(arena, object->path), name);
    if (!pt_table_get(&search->files, location))
        pt_table_put(arena, &search->files, location, pt_host_file_of(search, object));
}

/* An object may stand twice in a tree's needs, so its address is a key of its own. */
static const char *key_of(char key[static 32], const struct pt_object *object)
{
    snprintf(key, 32, "\n%p", (const void *)object);
    return key;
}

/* The folder in which activation's variable finds a library may hold only a symlink to it. */
static void add_variable_alias(struct pt_host_search *search, const struct pt_link *link)
{
    const char *first = NULL;
    pt_each(folder, &search->needs->library_path) {
        if (**folder == '/')
            continue;
        const char *location = pt_path_join(search->arena, *folder, link->name);
        if (pt_table_get(&search->files, location))
            return;
        first = first ?: location;
    }
    if (first)
        pt_table_put(search->arena, &search->files, first, pt_host_file_of(search, link->provider));
}

static void add_env_files(struct pt_host_search *search)
{
    struct pt_arena *arena = search->arena;
    const pt_objects *objects = &search->needs->objects;
    pt_each(object, objects) {
        struct pt_host_file *file = pt_new(arena, struct pt_host_file);
        *file = (struct pt_host_file){ (*object)->path, (*object)->path, .object = *object };
        pt_table_put(arena, &search->files, key_of(pt_alloc(arena, 32), *object), file);
        if (!(*object)->other_arch && !pt_table_get(&search->files, file->location))
            pt_table_put(arena, &search->files, file->location, file);
        if ((*object)->soname || (*object)->rpath.count)
            search->is_early_bundle = false;
    }
    pt_each(object, objects) {
        add_alias(search, *object, (*object)->soname);
        pt_each(link, &(*object)->links)
            if (link->provider)
                add_alias(search, link->provider, link->name);
    }
    pt_each(object, objects)
        pt_each(link, &(*object)->links)
            if (link->provider && link->search == PT_SEARCH_VARIABLE)
                add_variable_alias(search, link);
}

static pt_strings mapped(const struct pt_host_search *search, const pt_strings *locations)
{
    pt_strings here = { 0 };
    pt_each(location, locations)
        pt_push(search->arena, &here,
                **location == '/'
                    ? pt_placement_map_path(search->arena, search->placement, *location)
                    : *location);
    return here;
}

/* LD_LIBRARY_PATH as the env's programs get it, if they are started from this shell. */
static pt_strings library_path_here(const struct pt_host_search *search)
{
    struct pt_arena *arena = search->arena;
    const struct pt_needs *needs = search->needs;
    pt_strings own = mapped(search, &needs->library_path), folders = { 0 };
    pt_strings shells = pt_library_path_folders(arena, getenv("LD_LIBRARY_PATH"));
    size_t ahead = own.count - (size_t)PT_MIN(needs->library_path_appended, (uint64_t)own.count);
    if (is_tree_active(search))
        ahead = 0; /* the shell's value is what activation and later modules have made of it */
    else if (needs->library_path_replaces)
        return own;
    for (size_t i = 0; i < ahead; i++)
        pt_push(arena, &folders, own.items[i]);
    pt_each(folder, &shells)
        pt_push(arena, &folders, pt_absolute_path(arena, **folder ? *folder : "."));
    for (size_t i = ahead; i < own.count; i++)
        pt_push(arena, &folders, own.items[i]);
    return folders;
}

struct pt_host_search *pt_host_search_new(const struct pt_system *system,
                                          const struct pt_manifest *manifest,
                                          const struct pt_target *host)
{
    struct pt_arena *arena = system->arena;
    struct pt_host_search *search = pt_new(arena, struct pt_host_search);
    *search = (struct pt_host_search){
        .arena = arena,
        .system = system,
        .needs = &manifest->needs,
        .placement = &host->placement,
        .tree = host->tree ? pt_real_path(arena, host->tree) : NULL,
        .is_early_bundle = true,
    };
    pt_each(root, &manifest->roots)
        if ((*root)->kind == PT_ROOT_GLIBC)
            search->glibc = *root;
    const char *carried = manifest->needs.carried_glibc;
    if (carried ? pt_loader_knows_hwcaps(carried, manifest->needs.carried_loader_is_lenient)
                : pt_loader_knows_hwcaps(host->glibc, host->lenient_loader))
        search->hwcaps_level = host->cpu_level;
    search->library_path = library_path_here(search);
    read_preloads(search);
    add_env_files(search);
    return search;
}

const struct pt_host_file *pt_host_file_of(const struct pt_host_search *search,
                                           const struct pt_object *object)
{
    char key[32];
    return pt_table_get(&search->files, key_of(key, object));
}

static const struct pt_host_file *read_file(const struct pt_host_search *search, const char *path)
{
    struct pt_arena *arena = search->arena;
    pt_auto(fd) int fd = pt_system_open_file(search->system, path);
    if (fd < 0)
        return &nothing;
    const char *real = pt_real_path(arena, path) ?: path;
    const char *place = search->tree ? pt_path_below(real, search->tree) : NULL;
    const struct pt_host_file *own = place ? pt_table_get(&search->files, place) : NULL;
    if (own)
        return own;

    const struct pt_elf_facts *facts = pt_elf_read_outline(arena, fd);
    if (facts && !facts->errnum && pt_elf_is_foreign(facts, search->system->arch))
        return &nothing;
    struct pt_host_file *file = pt_new(arena, struct pt_host_file);
    *file = (struct pt_host_file){ path, real, .facts = facts };
    if (facts && facts->errnum)
        file->defect = pt_format(arena, "it cannot be read: %s", strerror(facts->errnum));
    else if (facts && facts->defect)
        file->defect = facts->defect;
    else if (!facts || facts->type != ET_DYN)
        file->defect = "it is no shared library";
    return file;
}

static const struct pt_host_file *file_at(struct pt_host_search *search, const char *location)
{
    const struct pt_host_file *file = pt_table_get(&search->files, location);
    if (!file && *location == '/') {
        file = read_file(search, location);
        pt_table_put(search->arena, &search->files, location, file);
    }
    return file == &nothing ? NULL : file;
}

static const struct pt_host_file *first_at(struct pt_host_search *search, const pt_strings *paths)
{
    pt_each(path, paths) {
        const struct pt_host_file *file = file_at(search, *path);
        if (file)
            return file;
    }
    return NULL;
}

const struct pt_host_file *pt_host_search_folder(struct pt_host_search *search, const char *folder,
                                                 const char *name)
{
    const struct pt_host_file *file = NULL;
    for (const struct pt_hwcaps *hwcaps = pt_hwcaps; hwcaps->name && !file; hwcaps++)
        if (hwcaps->level <= search->hwcaps_level)
            file = file_at(search, pt_format(search->arena, "%s/" PT_HWCAPS_FOLDER "/%s/%s", folder,
                                             hwcaps->name, name));
    return file ?: file_at(search, pt_path_join(search->arena, folder, name));
}

static const struct pt_host_file *first_in(struct pt_host_search *search, const pt_strings *folders,
                                           const char *name)
{
    pt_each(folder, folders) {
        const struct pt_host_file *file = pt_host_search_folder(search, *folder, name);
        if (file)
            return file;
    }
    return NULL;
}

const struct pt_host_file *pt_host_search_variable(struct pt_host_search *search, const char *name)
{
    return first_in(search, &search->library_path, name);
}

static const struct pt_host_file *in_system(struct pt_host_search *search, const char *name)
{
    pt_strings paths = pt_system_default_paths(search->system, search->arena, name);
    return first_at(search, &paths);
}

static bool is_on_carried_glibc(const struct pt_host_search *search,
                                const struct pt_host_node *program)
{
    return search->glibc && program && !program->file->object->interpreter;
}

/* $LIB is the folder of the glibc that the program's loader was built with. */
static pt_strings expand(const struct pt_host_search *search, const struct pt_host_node *program,
                         const char *path, const char *origin)
{
    const pt_strings *defaults = &search->system->default_folders;
    const char *libc_folder = defaults->count ? defaults->items[0] : NULL;
    if (is_on_carried_glibc(search, program))
        libc_folder = search->glibc->source;
    return pt_expand_for_glibc(search->arena, path, origin, search->system->arch, libc_folder);
}

static pt_strings folders_of(const struct pt_host_search *search, const struct pt_host_node *node,
                             const char *text)
{
    struct pt_arena *arena = search->arena;
    pt_strings folders = { 0 }, entries = pt_split(arena, text ?: "", ':');
    const char *origin = pt_path_parent(arena, node->file->location);
    pt_each(entry, &entries) {
        pt_strings expanded = expand(search, node->program, *entry, origin);
        pt_each(folder, &expanded)
            pt_push(arena, &folders, *folder);
    }
    return folders;
}

/* As conda builds its files, and as --carry-glibc and the laptop's search show. */
static pt_strings likely_rpath(const struct pt_host_search *search, const struct pt_host_node *node)
{
    const struct pt_object *object = node->file->object;
    pt_strings folders = { 0 };
    if (node == node->program && is_on_carried_glibc(search, node))
        pt_push(search->arena, &folders, search->glibc->place);
    if (object->package && object->package->kind == PT_PACKAGE_CONDA)
        pt_push(search->arena, &folders, "lib");
    pt_each(link, &object->links)
        if (link->search == PT_SEARCH_RPATH)
            pt_each(folder, &link->outside_folders)
                pt_strings_add(search->arena, &folders, *folder);
    return folders;
}

static void add_rpath_of(const struct pt_host_search *search, const struct pt_host_node *node,
                         pt_strings *all)
{
    const struct pt_host_file *file = node->file;
    pt_strings folders = { 0 };
    if (file->object) {
        folders = search->is_early_bundle ? likely_rpath(search, node) : file->object->rpath;
        folders = mapped(search, &folders);
    } else if (!file->facts->runpath.text) {
        folders = folders_of(search, node, file->facts->rpath.text);
    }
    pt_each(folder, &folders)
        pt_strings_add(search->arena, all, *folder);
}

pt_strings pt_host_rpath_folders(const struct pt_host_search *search,
                                 const struct pt_host_node *asker)
{
    pt_strings folders = { 0 };
    for (const struct pt_host_node *node = asker; node; node = node->parent)
        add_rpath_of(search, node, &folders);
    if (asker->program)
        add_rpath_of(search, asker->program, &folders);
    return folders;
}

static const struct pt_host_file *in_rpaths(struct pt_host_search *search,
                                            const struct pt_host_node *asker, const char *name)
{
    pt_strings folders = pt_host_rpath_folders(search, asker);
    return first_in(search, &folders, name);
}

const struct pt_host_file *pt_host_search_name(struct pt_host_search *search,
                                               const struct pt_host_node *asker, const char *name)
{
    if (strchr(name, '/')) {
        pt_strings paths = folders_of(search, asker, name);
        return first_at(search, &paths);
    }
    const char *runpath = asker->file->facts->runpath.text;
    const struct pt_host_file *file = runpath ? NULL : in_rpaths(search, asker, name);
    if (!file)
        file = first_in(search, &search->library_path, name);
    if (!file && runpath) {
        pt_strings folders = folders_of(search, asker, runpath);
        file = first_in(search, &folders, name);
    }
    return file ?: in_system(search, name);
}

const struct pt_host_file *pt_host_search_link(struct pt_host_search *search,
                                               const struct pt_link *link)
{
    const struct pt_host_file *file = NULL;
    if (link->provider) {
        if (pt_link_yields_to_library_path(link))
            file = first_in(search, &search->library_path, link->name);
        return file ?: pt_host_file_of(search, link->provider);
    }
    if (*link->name == '/')
        return file_at(search, pt_placement_map_path(search->arena, search->placement, link->name));
    pt_strings folders = mapped(search, &link->outside_folders);
    if (link->search == PT_SEARCH_RPATH)
        file = first_in(search, &folders, link->name);
    if (!file)
        file = first_in(search, &search->library_path, link->name);
    if (!file)
        file = first_in(search, &folders, link->name);
    return file ?: in_system(search, link->name);
}

const struct pt_host_file *pt_host_search_preload(struct pt_host_search *search,
                                                  const struct pt_host_node *program,
                                                  const struct pt_preload *preload)
{
    const char *entry = preload->entry;
    if (pt_equal(preload->source, PT_PRELOAD_ACTIVATION) && strchr(entry, '/')) {
        if (*entry != '/')
            return file_at(search, entry);
        entry = pt_placement_map_path(search->arena, search->placement, entry);
    }
    if (strchr(entry, '/')) {
        pt_strings paths = expand(search, program, pt_absolute_path(search->arena, entry), "/");
        return first_at(search, &paths);
    }
    const struct pt_host_file *file = program ? in_rpaths(search, program, entry) : NULL;
    if (!file)
        file = first_in(search, &search->library_path, entry);
    return file ?: in_system(search, entry);
}
