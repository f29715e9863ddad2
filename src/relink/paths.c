/* Where one ELF file will look: its search path, libraries named by path, and its interpreter. */
#include <string.h>

#include "plan.h"
#include "ptpack/env/content.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    LENGTH_PER_MAP = 1024,
    MOST_MAPS = 8,
    MAX_INTERPRETER_LENGTH = 1023,
};

struct planner {
    struct pt_relink *relink;
    struct pt_arena *arena;
    struct pt_relinked *relinked;
    struct pt_file *file;
    pt_strings folders; /* the new search path */
    size_t mappable;    /* how many of them --map may replace */
    bool map_matters;
};

static pt_strings search_entries(struct pt_arena *arena, const struct pt_elf_facts *facts)
{
    const char *text = pt_elf_search_path(facts)->text;
    return text && *text ? pt_split(arena, text, ':') : (pt_strings){ 0 };
}

static void learn_links(struct pt_relink *relink)
{
    relink->knows_links = true;
    pt_each(link, &relink->env->files) {
        const struct pt_entry *entry = &(*link)->entry;
        if (entry->type != PT_ENTRY_SYMLINK)
            continue;
        const struct pt_file *file = pt_env_resolve(relink->env, relink->arena, entry->path, NULL);
        if (!file || !file->elf_on_disk || pt_elf_is_program(file->elf_on_disk, file->entry.path))
            continue;
        pt_strings *folders = pt_table_get(&relink->link_folders, file->entry.path);
        if (!folders) {
            folders = pt_new(relink->arena, pt_strings);
            pt_table_put(relink->arena, &relink->link_folders, file->entry.path, folders);
        }
        pt_strings_add(relink->arena, folders, pt_path_parent(relink->arena, entry->path));
    }
}

/* What $ORIGIN may be: for a library opened through a symlink, it is the link's folder. */
static pt_strings origins(const struct planner *planner)
{
    if (!planner->relink->knows_links)
        learn_links(planner->relink);
    const char *path = planner->file->entry.path;
    pt_strings folders = { 0 };
    pt_push(planner->arena, &folders, pt_path_parent(planner->arena, path));
    const pt_strings *linked = pt_table_get(&planner->relink->link_folders, path);
    for (size_t i = 0; linked && i < linked->count; i++)
        pt_strings_add(planner->arena, &folders, linked->items[i]);
    return folders;
}

static const char *from_origin(struct pt_arena *arena, const char *origin, const char *place)
{
    const char *way = pt_path_relative(arena, origin, place);
    return pt_equal(way, ".") ? "$ORIGIN" : pt_path_join(arena, "$ORIGIN", way);
}

static void add_place(struct planner *planner, const char *place)
{
    pt_strings folders = origins(planner);
    pt_each(origin, &folders)
        pt_strings_add(planner->arena, &planner->folders,
                       from_origin(planner->arena, *origin, place));
}

static void add_gained_places(struct planner *planner)
{
    pt_each(place, &planner->relinked->places)
        add_place(planner, *place);
}

static void add_mappable(struct planner *planner, const char *folder, bool matters)
{
    pt_strings_add(planner->arena, &planner->folders, folder);
    planner->mappable++;
    planner->map_matters |= matters;
}

/* Whether the folder holds a library that the file needs, so that naming it is no leftover. */
static bool supplies(const struct pt_relink *relink, const char *folder, const struct pt_file *file)
{
    pt_each(name, &file->elf_as_shipped->needed)
        if (pt_system_has_file(relink->laptop, pt_path_join(relink->arena, folder, *name)))
            return true;
    return false;
}

static bool holds_provided(const struct planner *planner, const char *folder)
{
    const struct pt_policy *policy = planner->relink->options.policy;
    if (policy->provided.count == 0)
        return false;
    pt_strings names = pt_list_folder(planner->arena, AT_FDCWD, folder);
    pt_each(name, &names) {
        if (pt_policy_provides(policy, *name))
            return true;
    }
    return false;
}

/* The place in the bundle of a path that a file names, or NULL. */
static const char *place_of(const struct pt_relink *relink, const char *laptop_path)
{
    /* A base Python may have taken a file from such a folder, but never stands for it. */
    if (*laptop_path != '/' || pt_is_default_folder(relink->arena, laptop_path))
        return NULL;
    return pt_env_place_of(relink->env, laptop_path);
}

/* The real folder on the laptop that an entry stands for in a file opened in `origin`, or NULL. */
static const char *expanded_folder(const struct pt_relink *relink, const char *entry,
                                   const char *origin)
{
    pt_strings folders = pt_expand_tokens(relink->arena, entry, origin, relink->env->arch);
    pt_each(folder, &folders) {
        const char *real = pt_real_path(relink->arena, *folder);
        if (real)
            return real;
    }
    return NULL;
}

/* The laptop's folder behind an entry in use that leaves the file's root by way of $ORIGIN. */
static const char *escaped_folder(const struct pt_relink *relink, const struct pt_file *file,
                                  const char *entry)
{
    struct pt_arena *arena = relink->arena;
    const char *slash = strchr(entry, '/');
    if (!pt_starts_at_origin(entry) || !slash || !slash[1] || !file->root || !file->source)
        return NULL;
    /* Such a root holds single libraries, and none of the folders around them. */
    if (file->root->kind == PT_ROOT_VENDORED)
        return expanded_folder(relink, entry, file->root->source);

    const char *in_root = file->entry.path + strlen(file->root->place);
    const char *origin = pt_path_parent(arena, in_root + (*in_root == '/'));
    pt_strings from_top = pt_expand_tokens(arena, entry, origin, relink->env->arch);
    if (!pt_path_below(pt_path_fold(arena, from_top.items[0]), ".."))
        return NULL;
    const char *folder = expanded_folder(relink, entry, pt_path_parent(arena, file->source));
    return folder && supplies(relink, folder, file) ? folder : NULL;
}

static void add_laptop_folder(struct planner *planner, const char *folder)
{
    bool is_default = pt_is_default_folder(planner->arena, folder);
    /* It has both if a base Python brought some of its libraries, and --vendor others. */
    const char *place = place_of(planner->relink, folder);
    const struct pt_root *vendored = is_default ? NULL : pt_vendored_root(planner->relink, folder);
    if (place)
        add_place(planner, place);
    if (vendored)
        add_place(planner, vendored->place);
    if (place || (vendored && !holds_provided(planner, folder)))
        return;
    /* What travels must come before whatever the cluster has in this folder. */
    add_gained_places(planner);
    bool needs_provided = planner->relinked->needs_provided;
    if (needs_provided || (!is_default && pt_is_folder(folder)))
        add_mappable(planner, folder,
                     needs_provided || supplies(planner->relink, folder, planner->file));
    else
        pt_strings_add(planner->arena, &planner->folders, folder);
}

/* `python -m venv --copies` puts the program where $ORIGIN leads to none of its libraries. */
static size_t repeat_as_full_paths(struct planner *planner)
{
    struct pt_arena *arena = planner->arena;
    const char *origin = pt_path_parent(arena, planner->file->entry.path);
    size_t count = planner->folders.count;
    for (size_t i = 0; i < count; i++) {
        const char *way = pt_path_below(planner->folders.items[i], "$ORIGIN");
        const char *place = way ? pt_path_fold(arena, pt_path_join(arena, origin, way)) : "";
        if (pt_path_is_plain(place))
            pt_strings_add(arena, &planner->folders,
                           pt_path_join(arena, planner->relink->env->prefix, place));
    }
    planner->relinked->names_prefix = planner->folders.count > count;
    return planner->folders.count - count;
}

static void plan_search_path(struct planner *planner)
{
    struct pt_relinked *relinked = planner->relinked;
    struct pt_elf_facts *facts = relinked->facts;
    if (relinked->first_place)
        add_place(planner, relinked->first_place);
    pt_strings entries = search_entries(planner->arena, facts);
    pt_each(entry, &entries) {
        const char *folder =
            **entry == '/' ? *entry : escaped_folder(planner->relink, planner->file, *entry);
        if (folder)
            add_laptop_folder(planner, folder);
        else
            pt_strings_add(planner->arena, &planner->folders, *entry);
    }
    add_gained_places(planner);
    pt_each(folder, &relinked->map_folders) {
        if (!pt_strings_contain(&planner->folders, *folder))
            add_mappable(planner, *folder, true);
    }
    if (planner->folders.count == 0)
        return;
    size_t full_paths = 0;
    if (relinked->first_place && pt_equal(planner->file->entry.path, planner->relink->env->python))
        full_paths = repeat_as_full_paths(planner);
    const char *text = pt_join(planner->arena, &planner->folders, ":");
    /* A new path is an RPATH, as a RUNPATH would cut the file off from those that it inherits. */
    if (relinked->first_place)
        facts->runpath.text = NULL;
    if (facts->runpath.text)
        facts->runpath.text = text;
    else
        facts->rpath.text = text;
    if (planner->mappable + full_paths > 0)
        relinked->edit.max_search_length =
            strlen(text) +
            LENGTH_PER_MAP * (PT_MIN(planner->mappable, (size_t)MOST_MAPS) + full_paths);
    /* An env that we unpacked still has the padding that it was given. */
    relinked->padding_is_optional = !planner->map_matters || planner->relink->env->unpacked_from;
}

static bool needs_versions_of(const struct pt_elf_facts *facts, const char *library)
{
    pt_each(need, &facts->needed_versions) {
        if (pt_equal(need->library, library))
            return true;
    }
    return false;
}

/*
 * A path from $ORIGIN names the very file, but serves one origin only, and loaders do not expand
 * it where versions are asked of it. Then the search path has to lead to the bare name.
 */
static void plan_needed_path(struct planner *planner, const char *path)
{
    const char *place = place_of(planner->relink, path);
    if (!place)
        return;
    pt_strings folders = origins(planner);
    const char *name = pt_path_name(place);
    if (folders.count == 1 && !needs_versions_of(planner->file->elf_as_shipped, path))
        name = from_origin(planner->arena, folders.items[0], place);
    else
        pt_strings_add(planner->arena, &planner->relinked->places,
                       pt_path_parent(planner->arena, place));
    pt_relinked_rename_needed(planner->relink, planner->file, path, name);
}

static void plan_interpreter(struct planner *planner)
{
    struct pt_relinked *relinked = planner->relinked;
    struct pt_elf_string *interpreter = &relinked->facts->interpreter;
    if (!relinked->interpreter_place && interpreter->text)
        relinked->interpreter_place = place_of(planner->relink, interpreter->text);
    if (!relinked->interpreter_place)
        return;
    interpreter->text =
        pt_path_join(planner->arena, planner->relink->env->prefix, relinked->interpreter_place);
    relinked->edit.max_interpreter_length =
        PT_MAX(strlen(interpreter->text), (size_t)MAX_INTERPRETER_LENGTH);
}

static bool names_the_laptop(const struct pt_relink *relink, const struct pt_file *file)
{
    const struct pt_elf_facts *facts = file->elf_as_shipped;
    pt_strings entries = search_entries(relink->arena, facts);
    pt_each(entry, &entries) {
        if (**entry == '/' && (pt_is_folder(*entry) || place_of(relink, *entry)))
            return true;
        if (escaped_folder(relink, file, *entry))
            return true;
    }
    pt_each(name, &facts->needed) {
        if (place_of(relink, *name))
            return true;
    }
    return facts->interpreter.text && place_of(relink, facts->interpreter.text);
}

bool pt_plan_paths(struct pt_relink *relink, struct pt_file *file, struct pt_error *err)
{
    if (!pt_table_get(&relink->files_by_path, file->entry.path)) {
        if (!file->elf_as_shipped->is_dynamic || file->elf_as_shipped->defect ||
            !names_the_laptop(relink, file) || !pt_scan_is_loadable(relink->env, file))
            return true;
        if (file->claims && !pt_file_hash(file, err))
            return false;
        /* conda has padded its own files, and they stay as it would install them. */
        if (file->claims && pt_file_vouched(file))
            return true;
    }
    struct planner planner = { .relink = relink,
                               .arena = relink->arena,
                               .relinked = pt_relinked_get(relink, file),
                               .file = file };
    pt_strings needed = file->elf_as_shipped->needed;
    pt_each(name, &needed)
        plan_needed_path(&planner, *name);
    plan_search_path(&planner);
    plan_interpreter(&planner);
    return true;
}
