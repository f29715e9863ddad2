#include "migrate_plan.h"

#include <string.h>

#include "ptpack/util/path.h"

enum {
    FEWEST_NFS_DIGITS = 16,
};

struct planning {
    const struct pt_added *added;
    const struct pt_successor *successor;
    struct pt_table fates; /* by path */
};

static bool stays(enum pt_fate fate)
{
    return fate != PT_FATE_NONE && fate != PT_FATE_COMES;
}

/* Nothing may be written through one of the next tree's symlinks. */
static bool has_no_folder(const struct planning *planning, const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    for (const char *above = pt_path_parent(arena, path); *above;
         above = pt_path_parent(arena, above)) {
        const struct pt_entry *entry = pt_entries_find(planning->successor->entries, above);
        if (entry)
            return entry->type != PT_ENTRY_FOLDER;
    }
    return false;
}

static bool is_dropped(const struct planning *planning, const char *path)
{
    return pt_entries_find(&planning->added->tree->entries, path) &&
           !pt_entries_find(planning->successor->entries, path);
}

/* As lib/python3.12/site-packages is, after an update to Python 3.13. */
static bool is_in_dropped_site(const struct planning *planning, const char *path)
{
    static const char name[] = "/site-packages/";
    const char *found = strstr(path, name);
    if (!found)
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *site = pt_memdup(arena, path, (size_t)(found - path) + strlen(name) - 1);
    /* conda leaves the folder, with pip's packages in it, when it removes bin/python3.12. */
    const char *library = pt_path_parent(arena, site);
    const char *prefix = pt_path_parent(arena, pt_path_parent(arena, library));
    const char *python =
        pt_path_join(arena, prefix, pt_format(arena, "bin/%s", pt_path_name(library)));
    return is_dropped(planning, site) || is_dropped(planning, python);
}

/* As when the same fix was made, or the same package installed, on the laptop too. */
static bool is_in_bundle(const struct planning *planning, const char *path)
{
    const struct pt_successor *successor = planning->successor;
    return pt_added_has_copy(planning->added, path, successor->tree, successor->prefix);
}

/* NFS gives this name to a file that was removed while a process had it open. */
static bool is_removed_on_nfs(const char *path)
{
    const char *name = pt_path_name(path);
    if (!pt_starts_with(name, ".nfs"))
        return false;
    const char *number = name + strlen(".nfs");
    size_t digits = strspn(number, "0123456789abcdef");
    return digits >= FEWEST_NFS_DIGITS && !number[digits];
}

static enum pt_fate fate_of_added(const struct planning *planning,
                                  const struct pt_tree_change *change)
{
    const struct pt_successor *successor = planning->successor;
    const struct pt_entry *entry = pt_entries_find(successor->entries, change->path);
    if (!change->is_folder && is_removed_on_nfs(change->path))
        return PT_FATE_NONE;
    if (entry && change->is_folder)
        return entry->type == PT_ENTRY_FOLDER ? PT_FATE_NONE : PT_FATE_CLASHES;
    if (entry)
        return is_in_bundle(planning, change->path) ? PT_FATE_NONE : PT_FATE_CLASHES;
    if (has_no_folder(planning, change->path))
        return PT_FATE_CLASHES;
    return is_in_dropped_site(planning, change->path) ? PT_FATE_OTHER_PYTHON : PT_FATE_COMES;
}

static enum pt_fate fate_of(const struct planning *planning, const struct pt_tree_change *change)
{
    switch (change->kind) {
    case PT_CHANGE_ADDED:
        return fate_of_added(planning, change);
    case PT_CHANGE_EDITED:
        return is_in_bundle(planning, change->path) ? PT_FATE_NONE : PT_FATE_EDITED;
    case PT_CHANGE_UNKNOWN:
        return PT_FATE_UNREADABLE;
    default:
        return PT_FATE_NONE;
    }
}

/* The rest of a package would be mixed with another version of it, and neither would work. */
static void keep_package_together(const struct planning *planning, const pt_strings *files)
{
    enum pt_fate shared = PT_FATE_COMES;
    pt_each(path, files) {
        const enum pt_fate *fate = pt_table_get(&planning->fates, *path);
        if (fate && stays(*fate) && *fate != PT_FATE_UNREADABLE)
            shared = *fate == PT_FATE_OTHER_PYTHON ? *fate : PT_FATE_PACKAGE_CLASHES;
    }
    pt_each(path, files) {
        enum pt_fate *fate = pt_table_get(&planning->fates, *path);
        if (fate && *fate == PT_FATE_COMES)
            *fate = shared;
    }
}

/* An added folder that holds anything is made only for files that come. Empty, Python imports it.
 */
static void drop_parents(const struct planning *planning, const pt_tree_changes *changes)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_each(change, changes) {
        if (change->kind == PT_CHANGE_NONE)
            continue;
        enum pt_fate *fate = pt_table_get(&planning->fates, pt_path_parent(arena, change->path));
        if (fate && *fate == PT_FATE_COMES)
            *fate = PT_FATE_NONE;
    }
}

enum pt_fate *pt_plan_migration(const struct pt_added *added, const pt_tree_changes *changes,
                                const struct pt_successor *successor)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct planning planning = { .added = added, .successor = successor };
    enum pt_fate *fates = pt_alloc(added->tree->arena, changes->count * sizeof *fates);
    for (size_t i = 0; i < changes->count; i++) {
        fates[i] = fate_of(&planning, &changes->items[i]);
        if (fates[i] != PT_FATE_NONE)
            pt_table_put(work, &planning.fates, changes->items[i].path, &fates[i]);
    }
    pt_each(files, &added->packages)
        keep_package_together(&planning, files);
    drop_parents(&planning, changes);
    return fates;
}
