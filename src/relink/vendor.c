/* Which outside libraries travel, and which the cluster provides. */
#include <string.h>

#include "plan.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/scan/scan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

static bool is_named(const struct pt_relink *relink, const char *soname)
{
    pt_each(glob, &relink->options.vendor_globs) {
        if (pt_glob_match(*glob, soname))
            return true;
    }
    return false;
}

static bool may_travel(const struct pt_relink *relink, const char *soname)
{
    return !pt_is_glibc_library(soname) && !pt_is_musl(soname) && !pt_is_driver_library(soname) &&
           !pt_policy_provides(relink->options.policy, soname);
}

static bool is_wanted(const struct pt_relink *relink, const struct pt_outside_need *need,
                      bool needer_travels)
{
    const char *soname = pt_path_name(need->soname);
    if (!may_travel(relink, soname))
        return false;
    if (is_named(relink, soname) || (relink->options.carry_glibc && !need->is_private))
        return true;
    /* Every cluster has a compiler runtime, and the laptop's would need the laptop's glibc. */
    return relink->options.vendor &&
           (need->is_vital || (needer_travels && !pt_is_compiler_runtime(soname)));
}

static struct pt_taken_library *as_taken(const struct pt_relink *relink, const struct pt_file *file)
{
    struct pt_taken_library *library =
        pt_table_get(&relink->taken_by_name, pt_path_name(file->entry.path));
    return library && library->file == file ? library : NULL;
}

/* The laptop's folders that a file searches; with `inheritable`, those that it passes on. */
static pt_strings folders_of(const struct pt_relink *relink, const struct pt_file *file,
                             bool inheritable)
{
    const struct pt_taken_library *library = as_taken(relink, file);
    const char *path = library ? library->laptop_path : file->source;
    bool has_runpath = file->elf->runpath.text;
    pt_strings folders = { 0 };
    if (path && !(inheritable && has_runpath))
        folders = pt_laptop_folders(relink->arena, file->elf, pt_path_parent(relink->arena, path));
    for (size_t i = 0; library && (inheritable || !has_runpath) && i < library->inherited.count;
         i++)
        pt_strings_add(relink->arena, &folders, library->inherited.items[i]);
    return folders;
}

/* The scan sees a taken library at its new place, where $ORIGIN and its users are other ones. */
static void find_from_old_place(const struct pt_relink *relink,
                                const struct pt_taken_library *library,
                                struct pt_outside_need *need)
{
    if (strchr(need->soname, '/'))
        return;
    pt_strings folders = folders_of(relink, library->file, false);
    if (!need->laptop_path)
        pt_push(relink->arena, &folders, library->file->root->source);
    pt_each(folder, &folders) {
        const char *path = pt_path_join(relink->arena, *folder, need->soname);
        if (pt_is_file(path)) {
            need->laptop_path = path;
            need->is_private = !pt_is_system_folder(pt_path_fold(relink->arena, *folder));
            return;
        }
    }
}

static void point_at(struct pt_relink *relink, const struct pt_outside_need *need,
                     const char *folder)
{
    struct pt_relinked *relinked = pt_relinked_get(relink, need->file);
    pt_strings_add(relink->arena, &relinked->places, folder);
    pt_relinked_rename_needed(relink, need->file, need->soname, pt_path_name(need->soname));
}

/* Its folder on the laptop is what --map will replace. */
static void leave_to_cluster(struct pt_relink *relink, const struct pt_outside_need *need)
{
    struct pt_relinked *relinked = pt_relinked_get(relink, need->file);
    relinked->needs_provided = true;
    if (need->laptop_path && need->is_private)
        pt_strings_add(
            relink->arena, &relinked->map_folders,
            pt_absolute_path(relink->arena, pt_path_parent(relink->arena, need->laptop_path)));
    pt_relinked_rename_needed(relink, need->file, need->soname, pt_path_name(need->soname));
}

/* cuDNN opens its other parts by name, and a pattern may name such parts of any library. */
static bool take_parts(struct pt_relink *relink, const struct pt_taken_library *library,
                       struct pt_error *err)
{
    const char *name = library->name;
    const char *suffix = strstr(name, ".so");
    if (!library->file->elf || !suffix ||
        !(is_named(relink, name) || pt_starts_with(name, "libcudnn.")))
        return true;
    const char *glob = pt_format(relink->arena, "%.*s_*%s", (int)(suffix - name), name, suffix);
    const struct pt_root *root = library->file->root;
    pt_strings names = pt_list_folder(relink->arena, AT_FDCWD, root->source);
    pt_each(part, &names) {
        if (!pt_glob_match(glob, *part) || !may_travel(relink, *part) ||
            !(is_named(relink, *part) || pt_starts_with(*part, "libcudnn_")))
            continue;
        if (!pt_take_library(relink, *part, pt_path_join(relink->arena, root->source, *part),
                             library->file, err))
            return false;
        pt_strings_add(relink->arena, &pt_relinked_get(relink, library->file)->places, root->place);
    }
    return true;
}

/* Where the bundle has a library that travels anyway, though no search path leads there. */
static const char *folder_in_roots(const struct pt_relink *relink, const char *soname,
                                   const char *laptop_path)
{
    struct pt_arena *arena = relink->arena;
    const char *place = pt_env_place_of(relink->env, laptop_path);
    if (!place || pt_table_get(&relink->taken_by_name, soname))
        return NULL;
    const char *folder = pt_path_parent(arena, place);
    return pt_env_resolve(relink->env, arena, pt_path_join(arena, folder, soname), NULL) ? folder
                                                                                         : NULL;
}

/* On the laptop it is in a system folder; in the bundle it is the base Python's. */
static const char *folder_of_libpython(const struct pt_relink *relink, const char *soname)
{
    if (!pt_starts_with(soname, "libpython"))
        return NULL;
    pt_each(file, &relink->env->files) {
        const char *path = (*file)->entry.path;
        if ((*file)->root && (*file)->root->kind == PT_ROOT_BASE_PYTHON &&
            pt_equal(pt_path_name(path), soname))
            return pt_path_parent(relink->arena, path);
    }
    return NULL;
}

static bool meet_need(struct pt_relink *relink, struct pt_outside_need need, struct pt_error *err)
{
    const struct pt_taken_library *needer = as_taken(relink, need.file);
    if (needer)
        find_from_old_place(relink, needer, &need);
    const char *soname = pt_path_name(need.soname);
    if (pt_policy_provides(relink->options.policy, soname)) {
        leave_to_cluster(relink, &need);
        return true;
    }
    const char *folder = need.laptop_path ? folder_in_roots(relink, soname, need.laptop_path)
                                          : folder_of_libpython(relink, soname);
    if (folder) {
        point_at(relink, &need, folder);
        return true;
    }
    if (!need.laptop_path || !is_wanted(relink, &need, needer))
        return true;
    struct pt_taken_library *library =
        pt_take_library(relink, soname, need.laptop_path, need.file, err);
    if (!library)
        return false;
    pt_strings passed_on = folders_of(relink, need.file, true);
    pt_each(inherited, &passed_on)
        pt_strings_add(relink->arena, &library->inherited, *inherited);
    point_at(relink, &need, library->place);
    return true;
}

static void warn_of_idle_patterns(const struct pt_relink *relink)
{
    pt_each(glob, &relink->options.vendor_globs) {
        bool matched = false;
        pt_each(library, &relink->taken)
            matched |= pt_glob_match(*glob, (*library)->name);
        if (!matched)
            pt_warn("--vendor=%s names no outside library that the env links to and that may "
                    "travel (glibc, a GPU driver and what is --provided never do)",
                    pt_shell_quote(relink->arena, *glob));
    }
}

static bool meet_needs(struct pt_relink *relink, pt_outside_needs *needs, struct pt_error *err)
{
    *needs = (pt_outside_needs){ 0 };
    if (!pt_scan_read(relink->env, err) || !pt_scan_outside(relink->env, needs, err))
        return false;
    pt_each(need, needs) {
        if (!meet_need(relink, *need, err))
            return false;
    }
    return true;
}

bool pt_plan_outside(struct pt_relink *relink, pt_outside_needs *needs, struct pt_error *err)
{
    size_t done = 0;
    do {
        size_t scanned = relink->taken.count;
        if (!meet_needs(relink, needs, err))
            return false;
        for (; done < scanned; done++) {
            if (!take_parts(relink, relink->taken.items[done], err))
                return false;
        }
    } while (done < relink->taken.count);
    warn_of_idle_patterns(relink);
    return true;
}
