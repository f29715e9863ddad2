/* Which outside libraries travel, and which the cluster provides. */
#include <string.h>

#include "plan.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/scan/scan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

/* A file of the env or a travelling library, with the location that the loader model knows. */
struct asker {
    const char *location;
    struct pt_file *file;
    struct pt_vendored_library *library;
};

/* Where an asker will find a library: in a travelling one, in a folder, or else on the cluster. */
struct decision {
    struct asker asker;
    struct pt_outside_need need;
    const struct pt_vendored_library *library;
    const char *folder;
};

/* The model describes the env as it was, so all is decided before the env changes. */
struct vendoring {
    struct pt_relink *relink;
    struct pt_loader *loader;
    PT_VEC(struct asker) askers;
    size_t askers_done;
    struct pt_table asked; /* their locations */
    PT_VEC(struct decision) decisions;
};

static bool is_named(const struct pt_relink *relink, const char *soname)
{
    pt_each(glob, &relink->options.vendor_globs) {
        if (pt_glob_match(pt_path_name(*glob), soname))
            return true;
    }
    return false;
}

static bool may_travel(const struct pt_relink *relink, const char *soname)
{
    return !pt_is_glibc_library(soname) && !pt_is_musl(soname) && !pt_is_driver_library(soname) &&
           !pt_policy_provides(relink->options.policy, soname);
}

/* Beside another system's glibc, the laptop's libraries would be as unfit as its own glibc. */
static bool comes_with_glibc(const struct pt_relink *relink, const struct pt_outside_need *need)
{
    if (relink->laptop->overlay)
        return pt_system_is_overlaid(relink->laptop, need->path);
    return relink->options.carry_glibc && !need->is_private;
}

static bool is_wanted(const struct pt_relink *relink, const struct asker *asker,
                      const struct pt_outside_need *need)
{
    const char *soname = pt_path_name(need->name);
    if (!need->path || !may_travel(relink, soname))
        return false;
    if (is_named(relink, soname) || comes_with_glibc(relink, need))
        return true;
    if (!relink->options.vendor)
        return false;
    /* Every cluster has a compiler runtime, and the laptop's would need the laptop's glibc. */
    return need->is_vital || (asker->library && !pt_is_compiler_runtime(soname));
}

/* Where the bundle has a library that travels anyway, though no search path leads there. */
static const char *folder_in_roots(const struct pt_relink *relink, const char *soname,
                                   const char *laptop_path)
{
    struct pt_arena *arena = relink->arena;
    const char *place = pt_env_place_of(relink->env, laptop_path);
    if (!place)
        return NULL;
    const char *folder = pt_path_parent(arena, place);
    if (!pt_env_resolve(relink->env, arena, pt_path_join(arena, folder, soname), NULL))
        return NULL;
    return folder;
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

/* Has the library travel, and queues it, so that its own needs are decided too. NULL on failure. */
static struct pt_vendored_library *enlist(struct vendoring *vendoring, const char *name,
                                          const char *path, const char *needed_by,
                                          struct pt_error *err)
{
    struct pt_relink *relink = vendoring->relink;
    struct pt_vendored_library *library = pt_vendor_library(relink, name, path, needed_by, err);
    if (library && !pt_table_get(&vendoring->asked, path)) {
        pt_table_put(relink->arena, &vendoring->asked, path, library);
        pt_push(relink->arena, &vendoring->askers,
                (struct asker){ .location = path, .library = library });
    }
    return library;
}

static bool vendor(struct vendoring *vendoring, const struct asker *asker,
                   const struct pt_outside_need *need, struct pt_error *err)
{
    const struct pt_vendored_library *library =
        enlist(vendoring, pt_path_name(need->name), need->path, asker->location, err);
    if (!library)
        return false;
    pt_push(vendoring->relink->arena, &vendoring->decisions,
            (struct decision){ .asker = *asker, .need = *need, .library = library });
    return true;
}

/* A pattern without a wildcard names one library, which code may open though nothing links to it.
 */
static bool vendor_by_name(struct vendoring *vendoring, const char *typed, struct pt_error *err)
{
    struct pt_relink *relink = vendoring->relink;
    const char *name = pt_path_name(typed);
    if (strpbrk(typed, "*?[") || !may_travel(relink, name))
        return true;
    const char *wanted = name == typed ? name : pt_absolute_path(relink->arena, typed);
    const char *location = pt_loader_open_by_name(vendoring->loader, wanted);
    if (!location || *location != '/')
        return true;
    /* Where files link to it, their copy is the one that travels. */
    struct pt_vendored_library *library = pt_table_get(&relink->vendored_by_name, name);
    if (!library)
        library = enlist(vendoring, name, location, "--vendor", err);
    if (!library)
        return false;
    library->is_opened_by_name = true;
    return true;
}

static bool vendor_opened(struct vendoring *vendoring, struct pt_loaded_library *loaded,
                          struct pt_error *err)
{
    struct pt_relink *relink = vendoring->relink;
    /* It is as vital as it would be to a file that the user built. */
    const struct pt_outside_need need = {
        .name = loaded->name,
        .path = loaded->path,
        .is_private = loaded->is_private,
        .is_vital = loaded->is_private || !pt_is_manylinux_library(loaded->name),
    };
    if (loaded->is_linked || !loaded->by_name || loaded->added ||
        !is_wanted(relink, &(struct asker){ 0 }, &need))
        return true;
    if (!pt_loader_open_outside(vendoring->loader, loaded->path))
        return pt_fail(err, PT_FAILED, "%s, which a traced run opened, is no longer a library",
                       loaded->path);
    struct pt_vendored_library *library =
        enlist(vendoring, loaded->name, loaded->path, "a traced run", err);
    if (!library)
        return false;
    library->is_opened_by_name = loaded->is_found_in_bundle = true;
    return true;
}

/* A traced run may have had an LD_LIBRARY_PATH that this shell lacks. */
static void take_traced_copy(const struct vendoring *vendoring, struct pt_outside_need *need)
{
    const struct pt_traces *traces = vendoring->relink->options.traces;
    if (!traces)
        return;
    pt_each(loaded, &traces->libraries) {
        if (!need->path && pt_equal(loaded->name, need->name) &&
            (loaded->added || pt_loader_open_outside(vendoring->loader, loaded->path))) {
            need->path = loaded->path;
            need->is_private = loaded->is_private;
        }
    }
}

static bool decide(struct vendoring *vendoring, const struct asker *asker,
                   struct pt_outside_need need, struct pt_error *err)
{
    struct pt_relink *relink = vendoring->relink;
    const char *soname = pt_path_name(need.name);
    if (asker->library)
        take_traced_copy(vendoring, &need);
    struct decision decision = { .asker = *asker, .need = need };
    if (pt_policy_provides(relink->options.policy, soname)) {
        pt_push(relink->arena, &vendoring->decisions, decision);
        return true;
    }
    decision.folder = need.path ? folder_in_roots(relink, soname, need.path)
                                : folder_of_libpython(relink, soname);
    if (decision.folder) {
        pt_push(relink->arena, &vendoring->decisions, decision);
        return true;
    }
    return !is_wanted(relink, asker, &need) || vendor(vendoring, asker, &need, err);
}

/* cuDNN opens its other parts by name, and a pattern may name such parts of any library. */
static bool vendor_parts(struct vendoring *vendoring, const struct asker *asker,
                         struct pt_error *err)
{
    struct pt_relink *relink = vendoring->relink;
    const char *name = asker->library->name;
    const char *suffix = strstr(name, ".so");
    if (!suffix || !(is_named(relink, name) || pt_starts_with(name, "libcudnn.")))
        return true;
    const char *glob = pt_format(relink->arena, "%.*s_*%s", (int)(suffix - name), name, suffix);
    pt_strings names = pt_list_folder(relink->arena, AT_FDCWD, asker->library->folder);
    pt_each(part, &names) {
        if (!pt_glob_match(glob, *part) || !may_travel(relink, *part))
            continue;
        if (!is_named(relink, *part) && !pt_starts_with(*part, "libcudnn_"))
            continue;
        const char *folder = asker->library->is_from_glibc_root
                                 ? pt_path_parent(relink->arena, asker->location)
                                 : asker->library->folder;
        const char *path = pt_path_join(relink->arena, folder, *part);
        struct pt_outside_need need = { .name = *part, .path = path };
        if (pt_loader_open_outside(vendoring->loader, path) &&
            !vendor(vendoring, asker, &need, err))
            return false;
    }
    return true;
}

static void record_decision(struct pt_relink *relink, const struct decision *decision)
{
    struct pt_arena *arena = relink->arena;
    const struct pt_outside_need *need = &decision->need;
    const struct asker *asker = &decision->asker;
    struct pt_file *file = asker->library ? asker->library->file : asker->file;
    struct pt_relinked *relinked = pt_relinked_get(relink, file);
    const char *place = decision->library ? decision->library->place : decision->folder;
    if (place) {
        pt_strings_add(arena, &relinked->places, place);
    } else {
        relinked->needs_provided = true;
        /* Its folder on the laptop is what --map will replace. */
        if (need->is_private)
            pt_strings_add(arena, &relinked->map_folders,
                           pt_absolute_path(arena, pt_path_parent(arena, need->path)));
    }
    pt_relinked_rename_needed(relink, file, need->name, pt_path_name(need->name));
}

static void warn_of_unused_patterns(const struct pt_relink *relink)
{
    pt_each(glob, &relink->options.vendor_globs) {
        bool matched = false;
        pt_each(library, &relink->vendored)
            matched |= pt_glob_match(pt_path_name(*glob), (*library)->name);
        if (matched)
            continue;
        const char *option =
            pt_format(relink->arena, "--vendor=%s", pt_shell_quote(relink->arena, *glob));
        const char *rest = "that may travel (glibc, a GPU driver and what is --provided never do)";
        if (strpbrk(*glob, "*?["))
            pt_warn("%s names no outside library that the env links to and %s", option, rest);
        else /* The user's code will ask for it in vain, so the verdict has to say so. */
            pt_env_observe(
                relink->env, "not-vendored", NULL,
                pt_format(relink->arena,
                          "%s names no outside library that the loader finds here and %s", option,
                          rest));
    }
}

static bool decide_for_queued(struct vendoring *vendoring, struct pt_error *err)
{
    while (vendoring->askers_done < vendoring->askers.count) {
        const struct asker asker = vendoring->askers.items[vendoring->askers_done++];
        pt_outside_needs needs = pt_loader_outside_needs(vendoring->loader, asker.location);
        pt_each(need, &needs)
            if (!decide(vendoring, &asker, *need, err))
                return false;
        if (asker.library && !vendor_parts(vendoring, &asker, err))
            return false;
    }
    return true;
}

bool pt_plan_outside(struct pt_relink *relink, struct pt_loader *loader, struct pt_error *err)
{
    struct vendoring vendoring = { .relink = relink, .loader = loader };
    pt_each(file, &relink->env->files)
        if ((*file)->elf_on_disk)
            pt_push(relink->arena, &vendoring.askers,
                    (struct asker){ .location = (*file)->entry.path, .file = *file });

    if (!decide_for_queued(&vendoring, err))
        return false;
    if (relink->options.traces)
        pt_each(loaded, &relink->options.traces->libraries)
            if (!vendor_opened(&vendoring, loaded, err))
                return false;
    pt_each(name, &relink->options.vendor_globs)
        if (!vendor_by_name(&vendoring, *name, err))
            return false;
    if (!decide_for_queued(&vendoring, err))
        return false;
    warn_of_unused_patterns(relink);

    if (!pt_put_libraries(relink, err) || !pt_scan_read(relink->env, err))
        return false;
    pt_each(decision, &vendoring.decisions)
        record_decision(relink, decision);
    pt_each(library, &relink->vendored)
        if ((*library)->is_opened_by_name)
            pt_plan_open_by_name(relink, *library);
    return true;
}
