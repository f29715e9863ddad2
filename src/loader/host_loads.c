/*
 * Plays the env's loads on this host. The needs say where a load leaves the env; from there on the
 * host's own files decide, and the libraries that it preloads come before them all.
 */
#include <string.h>

#include "host_links.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"

struct load {
    struct pt_host_search *search;
    struct pt_target *host;
    struct pt_table *noted; /* faults, by their cause */
    /* If a file's first load is to take its first links: the files that have had it. Else NULL. */
    struct pt_table *followed;
    struct pt_arena *arena;
    const char *lib; /* the meaning of $LIB that is played; NULL for any that the host may have */
    enum pt_role role;
    const struct pt_object *first; /* the program, or else the file that is opened */
    PT_VEC(struct pt_host_node *) nodes;
    size_t done; /* how many of them have their libraries */
    struct pt_table by_name;
    struct pt_table by_location;
};

static void note_fault(const struct load *load, const struct pt_host_fault *fault)
{
    /*
     * A preload harms many files in one way, and the loads come in order of certainty. One file of
     * each package that lacks a version is named, so that waiving a package hides no other.
     */
    const struct pt_object *object = fault->object;
    const char *victim = object->path;
    if (fault->preload && (fault->asker || fault->kind != PT_FAULT_VERSION))
        victim = "";
    else if (fault->preload && object->package)
        victim = object->package->name;
    struct pt_arena *arena = load->search->arena;
    const char *key = pt_format(arena, "%d\n%s\n%s\n%s\n%s", fault->kind, victim,
                                fault->preload ?: "", fault->asker ?: "", fault->library);
    if (pt_table_get(load->noted, key))
        return;
    pt_table_put(arena, load->noted, key, key);
    pt_push(arena, &load->host->faults, *fault);
}

/* The start of a fault in a library that a host's file asks for. */
static struct pt_host_fault fault_below(const struct load *load, const struct pt_host_node *asker,
                                        enum pt_fault_kind kind, const char *library)
{
    const struct pt_host_node *top = asker;
    while (!top->link && !top->preload)
        top = top->parent;
    return (struct pt_host_fault){
        .kind = kind,
        .load = load->role,
        .object = top->link ? top->parent->file->object : load->first,
        .link = top->link,
        .preload = top->preload ? top->preload->entry : NULL,
        .preload_source = top->preload ? top->preload->source : NULL,
        .asker = asker->file->location,
        .library = library,
    };
}

/* If a preload brought the copy, that is to blame. */
static void blame_copy(struct pt_host_fault *fault, const struct pt_host_node *copy)
{
    fault->copy = copy->file->location;
    if (copy->parent && !copy->parent->file->object && copy->parent->file->location != fault->asker)
        fault->brought_by = copy->parent->file->location;
    for (const struct pt_host_node *node = copy; node && !fault->preload; node = node->parent) {
        if (node->preload) {
            fault->preload = node->preload->entry;
            fault->preload_source = node->preload->source;
        }
    }
}

static void remember(struct load *load, const char *name, const struct pt_host_node *node)
{
    if (name && !pt_table_get(&load->by_name, name))
        pt_table_put(load->arena, &load->by_name, name, node);
}

static struct pt_host_node *add_node(struct load *load, const char *name, struct pt_host_node like)
{
    const struct pt_host_file *file = like.file;
    struct pt_host_node *node = pt_table_get(&load->by_location, file->identity);
    if (!node) {
        node = pt_new(load->arena, struct pt_host_node);
        *node = like;
        pt_push(load->arena, &load->nodes, node);
        pt_table_put(load->arena, &load->by_location, file->identity, node);
        remember(load, file->object ? file->object->soname : file->facts->soname, node);
    }
    remember(load, name, node);
    return node;
}

/* The loader asks nothing of a library that defines no versions at all. */
static bool lacks(const struct pt_host_file *file, const char *version)
{
    const pt_strings *versions =
        file->object ? &file->object->versions : &file->facts->defined_versions;
    return versions->count && !pt_strings_contain(versions, version);
}

static const char *newer_of(const char *version, const char *other)
{
    return !version || strverscmp(other, version) > 0 ? other : version;
}

static bool is_other_glibc(const struct load *load, const char *library)
{
    const char *carried = load->search->needs->carried_glibc;
    return carried && pt_is_glibc_library(library) && !pt_equal(carried, load->host->glibc);
}

static void check_versions(const struct load *load, const struct pt_host_node *asker,
                           const char *name, const struct pt_host_node *copy)
{
    const char *lacked = NULL;
    bool needs_private = false;
    pt_each(need, &asker->file->facts->needed_versions) {
        if (need->weak || !pt_equal(need->library, name))
            continue;
        needs_private |= pt_equal(need->version, "GLIBC_PRIVATE");
        if (lacks(copy->file, need->version))
            lacked = newer_of(lacked, need->version);
    }
    if (!lacked && !(needs_private && copy->file->object && is_other_glibc(load, name)))
        return;
    struct pt_host_fault fault =
        fault_below(load, asker, lacked ? PT_FAULT_VERSION : PT_FAULT_OTHER_GLIBC, name);
    fault.version = lacked ?: "GLIBC_PRIVATE";
    blame_copy(&fault, copy);
    note_fault(load, &fault);
}

static void ask_for_host_file(struct load *load, const struct pt_host_node *asker, const char *name)
{
    const struct pt_host_node *copy = pt_table_get(&load->by_name, name);
    if (!copy) {
        const struct pt_host_file *file = pt_host_search_name(load->search, asker, name);
        if (!file || file->defect) {
            struct pt_host_fault fault =
                fault_below(load, asker, file ? PT_FAULT_UNUSABLE : PT_FAULT_MISSING, name);
            fault.copy = file ? file->location : NULL;
            fault.defect = file ? file->defect : NULL;
            note_fault(load, &fault);
            return;
        }
        copy =
            add_node(load, name, (struct pt_host_node){ file, asker, .program = asker->program });
    }
    check_versions(load, asker, name, copy);
}

/* The needs do not list the symbols that the env's own copy defines, so its versions must tell. */
static bool may_be_older(const struct pt_host_file *copy, const struct pt_object *provider)
{
    pt_each(version, &provider->versions)
        if (lacks(copy, *version))
            return true;
    return !provider->versions.count || !copy->facts->defined_versions.count;
}

/* The host's files have loaded another copy than the one that the link would find. */
static void check_intruder(const struct load *load, const struct pt_object *object,
                           const struct pt_link *link, const struct pt_host_node *copy)
{
    struct pt_host_fault fault = {
        .load = load->role, .object = object, .link = link, .library = link->name
    };
    blame_copy(&fault, copy);
    pt_each(wanted, &link->versions)
        if (!wanted->is_weak && lacks(copy->file, wanted->name))
            fault.version = newer_of(fault.version, wanted->name);
    if (fault.version)
        fault.kind = PT_FAULT_VERSION;
    else if (link->provider && is_other_glibc(load, link->name))
        fault.kind = PT_FAULT_OTHER_GLIBC;
    else if (link->provider && may_be_older(copy->file, link->provider))
        fault.kind = PT_FAULT_DISPLACED;
    else
        return;
    note_fault(load, &fault);
}

/* What the link finds by itself is judged from the needs, by the rules on links. */
static void ask_for_env_file(struct load *load, const struct pt_host_node *asker,
                             const struct pt_link *link)
{
    const struct pt_object *object = asker->file->object;
    const struct pt_host_node *copy = pt_table_get(&load->by_name, link->name);
    if (copy && (copy->file->object || copy->link))
        return;
    const struct pt_host_file *file = pt_host_search_link(load->search, link);
    if (copy) {
        if (!file || !pt_equal(file->identity, copy->file->identity))
            check_intruder(load, object, link, copy);
    } else if (!file || link->obstacle == PT_OBSTACLE_NOT_LIBRARY ||
               pt_link_relies_on_namesake(link)) {
        return;
    } else if (file->defect) {
        note_fault(load, &(struct pt_host_fault){ PT_FAULT_UNUSABLE, load->role, object, link,
                                                  .library = link->name, .copy = file->location,
                                                  .defect = file->defect });
    } else {
        add_node(load, link->name,
                 (struct pt_host_node){ file, asker, asker->program, .link = link });
    }
}

static const struct pt_link *choose_link(const struct load *load, const struct pt_host_node *node,
                                         const char *name)
{
    const struct pt_object *object = node->file->object;
    if (load->followed && !pt_table_get(load->followed, object->path))
        return pt_host_first_link(load->search, load->host, object, name);
    return pt_host_likeliest_link(load->search, load->host, load->lib, node, name);
}

/* The chosen link goes ahead of the others of its name, which count if it finds nothing. */
static void follow_links(struct load *load, const struct pt_host_node *node)
{
    const struct pt_object *object = node->file->object;
    pt_each(link, &object->links) {
        if (pt_is_loader_name(link->name))
            continue;
        bool is_loaded = pt_table_get(&load->by_name, link->name) != NULL;
        const struct pt_link *chosen = is_loaded ? NULL : choose_link(load, node, link->name);
        if (chosen)
            ask_for_env_file(load, node, chosen);
        if (link != chosen && pt_host_may_link(load->search, load->host, load->lib, link))
            ask_for_env_file(load, node, link);
    }
    if (load->followed)
        pt_table_put(load->search->arena, load->followed, object->path, object);
}

/* Breadth first. The loader itself is in the process already. */
static void load_libraries(struct load *load)
{
    for (; load->done < load->nodes.count; load->done++) {
        const struct pt_host_node *node = load->nodes.items[load->done];
        if (node->file->object) {
            follow_links(load, node);
        } else {
            pt_each(name, &node->file->facts->needed)
                if (!pt_is_loader_name(*name))
                    ask_for_host_file(load, node, *name);
        }
    }
}

/* The loader goes on without a preload that it cannot load, whatever the program. */
static void add_preload(struct load *load, const struct pt_host_node *program,
                        const struct pt_preload *preload)
{
    const struct pt_host_file *file = pt_host_search_preload(load->search, program, preload);
    if (file && !file->defect) {
        add_node(load, preload->entry,
                 (struct pt_host_node){ file, .program = program, .preload = preload });
    } else if (!file && pt_host_search_preload(load->search, NULL, preload)) {
        note_fault(load, &(struct pt_host_fault){
                             PT_FAULT_IGNORED, load->role, load->first, .preload = preload->entry,
                             .preload_source = preload->source, .library = preload->entry });
    }
}

static void play(struct load *load, const struct pt_object *program, const struct pt_object *opened)
{
    struct pt_host_node *root = NULL;
    load->first = program ?: opened;
    if (program) {
        root = add_node(load, NULL,
                        (struct pt_host_node){ .file = pt_host_file_of(load->search, program) });
        root->program = root;
    }
    pt_each(preload, &load->search->preloads)
        add_preload(load, root, preload);
    load_libraries(load);
    if (opened) {
        add_node(load, NULL,
                 (struct pt_host_node){ pt_host_file_of(load->search, opened), .program = root });
        load_libraries(load);
    }
}

static bool starts_load(const struct pt_object *object, enum pt_role role)
{
    return object->role == role && !object->defect && !object->other_arch && !object->is_static &&
           (role != PT_ROLE_LIBRARY || !object->parent);
}

static void play_all(struct pt_host_search *search, struct pt_target *host, struct pt_table *noted,
                     const char *lib, struct pt_table *followed)
{
    static const enum pt_role roles[] = { PT_ROLE_PYTHON, PT_ROLE_EXTENSION, PT_ROLE_PROGRAM,
                                          PT_ROLE_LIBRARY };
    const struct pt_object *python = NULL;
    for (size_t i = 0; i < PT_COUNT(roles); i++) {
        pt_each(object, &search->needs->objects) {
            if (!starts_load(*object, roles[i]))
                continue;
            pt_auto(arena) struct pt_arena *work = pt_arena_new();
            struct load load = { search, host, noted, followed, work, lib, .role = roles[i] };
            if (roles[i] == PT_ROLE_PYTHON)
                python = *object;
            if (roles[i] == PT_ROLE_PYTHON || roles[i] == PT_ROLE_PROGRAM)
                play(&load, *object, NULL);
            else
                play(&load, python, *object);
        }
    }
}

static bool has_link_for(const struct pt_needs *needs, const char *lib)
{
    pt_each(object, &needs->objects)
        pt_each(link, &(*object)->links)
            if (pt_equal(link->lib, lib))
                return true;
    return false;
}

static bool has_rival_links(const struct pt_needs *needs)
{
    pt_each(object, &needs->objects)
        pt_each(link, &(*object)->links)
            for (const struct pt_link *previous = (*object)->links.items; previous < link;
                 previous++)
                if (pt_equal(previous->name, link->name))
                    return true;
    return false;
}

/* The needs do not say which load makes which link, so a fault in any of these plays counts. */
void pt_host_play_loads(struct pt_host_search *search, struct pt_target *host)
{
    struct pt_table noted = { 0 }, followed = { 0 };
    play_all(search, host, &noted, NULL, NULL);
    /* The RPATHs do not show a copy that a RUNPATH, or a symlink to another folder, leads to. */
    if (has_rival_links(search->needs))
        play_all(search, host, &noted, NULL, &followed);
    /* A stored RPATH holds the folders of both meanings, so only a link's own mark tells them. */
    for (const char *const *lib = pt_lib_meanings; *lib; lib++)
        if (has_link_for(search->needs, *lib) && pt_lib_may_mean(search->needs, host, *lib))
            play_all(search, host, &noted, *lib, NULL);
}
