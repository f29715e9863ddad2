#include "project_needs.h"

#include <stdlib.h>
#include <string.h>

#include "linked.h"
#include "project_losses.h"
#include "ptpack/elf/read.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/locate/detect.h"
#include "ptpack/system/system.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct search {
    struct pt_project *project;
    struct pt_arena *arena;
    struct pt_table source_folders; /* such as src/: all that they hold can be imported */
    pt_strings modules;             /* Python files of packages that git ignores */
    pt_strings inherited;           /* the project's folders that any file's search may reach */
};

static bool is_library(const char *path)
{
    return pt_ends_with(path, ".so") || pt_glob_match("*.so.[0-9]*", pt_path_name(path));
}

/* Others may be private settings, which is why they are ignored. */
static bool is_generated_module(struct pt_arena *arena, const char *path)
{
    static const char *const globs[] = { "_*version*.py", "version.py",  "__config__.py",
                                         "_build*.py",    "__init__.py", "*_pb2.py",
                                         "*_pb2_grpc.py" };
    const char *name = pt_path_name(path);
    if (pt_any_glob_matches(globs, PT_COUNT(globs), name))
        return true;
    /* SWIG writes NAME.py beside the extension _NAME. */
    const char *start = pt_format(arena, "_%.*s", (int)(strlen(name) - strlen("py")), name);
    pt_strings others = pt_list_folder(arena, AT_FDCWD, pt_path_parent(arena, path));
    pt_each(other, &others)
        if (pt_starts_with(*other, start) && is_library(*other))
            return true;
    return false;
}

static bool take_file(struct search *search, const char *path, struct pt_error *err)
{
    if (!pt_is_file(path))
        return true;
    pt_strings steps = pt_symlink_steps(search->arena, path);
    pt_each(step, &steps)
        if (!pt_project_take_ignored(search->project, *step, err))
            return false;
    return true;
}

static bool take_files(struct search *search, const pt_strings *paths, struct pt_error *err)
{
    pt_each(path, paths)
        if (!take_file(search, *path, err))
            return false;
    return true;
}

/* setup.py develop leaves the package's metadata beside its code. */
static bool take_egg_info(struct search *search, const char *folder, struct pt_error *err)
{
    pt_strings names = pt_list_folder(search->arena, AT_FDCWD, folder);
    pt_each(name, &names)
        if (pt_ends_with(*name, ".egg-info") &&
            !pt_project_take_ignored(search->project, pt_path_join(search->arena, folder, *name),
                                     err))
            return false;
    return true;
}

/* An install may point into an ignored folder: a checkout of another package, or build/. */
static bool take_site_path(struct search *search, const struct pt_site_path *site_path,
                           struct pt_error *err)
{
    const char *tree = pt_real_path(search->arena, site_path->tree);
    const char *path = pt_real_path(search->arena, site_path->path);
    if (!tree || !path)
        return true;
    if (!pt_equal(path, tree))
        pt_table_put(search->arena, &search->source_folders, path, path);
    return pt_project_take_ignored(search->project, tree, err) &&
           pt_project_take_ignored(search->project, path, err) &&
           (!pt_ends_with(site_path->file->entry.path, ".egg-link") ||
            take_egg_info(search, path, err));
}

static bool is_package(struct pt_arena *arena, const char *folder)
{
    return pt_is_file(pt_path_join(arena, folder, "__init__.py"));
}

static bool lies_in_package(const struct search *search, const char *path)
{
    const char *top = search->project->root->source;
    for (; !pt_equal(path, top); path = pt_path_parent(search->arena, path))
        if (pt_table_get(&search->source_folders, path) || is_package(search->arena, path))
            return true;
    return false;
}

static bool search_package(struct search *search, const char *path, struct pt_error *err)
{
    struct pt_arena *arena = search->arena;
    if (is_library(path) || (pt_ends_with(path, ".py") && is_generated_module(arena, path)))
        return take_file(search, path, err);
    if (pt_ends_with(path, ".py"))
        pt_push(arena, &search->modules, path);
    /* No import leads through a name with a dot, such as .ipynb_checkpoints. */
    const char *name = pt_path_name(path);
    if ((strchr(name, '.') && !pt_ends_with(name, ".libs")) || pt_equal(name, "__pycache__") ||
        !pt_is_folder(path) || pt_read_link(arena, AT_FDCWD, path) || pt_is_venv(arena, path) ||
        pt_is_conda_env(arena, path))
        return true;
    pt_strings names = pt_list_folder(arena, AT_FDCWD, path);
    pt_each(each, &names)
        if (!search_package(search, pt_path_join(arena, path, *each), err))
            return false;
    return true;
}

static bool take_built_files(struct search *search, struct pt_error *err)
{
    const pt_strings *ignored = &search->project->ignores.paths;
    for (size_t i = 0; i < ignored->count; i++) {
        const char *path = ignored->items[i];
        if (pt_project_place(search->project, path) &&
            (is_library(path) || lies_in_package(search, path)) &&
            !search_package(search, path, err))
            return false;
    }
    return true;
}

static void inherit(struct search *search, const pt_strings *folders)
{
    pt_each(folder, folders) {
        const char *real = **folder == '/' ? pt_real_path(search->arena, *folder) : NULL;
        if (!real || !pt_project_place(search->project, real))
            continue;
        /* Many spellings lead to one folder, but the symlinks on the way have to travel. */
        bool has_symlinks = pt_symlink_steps(search->arena, *folder).count > 1;
        pt_strings_add(search->arena, &search->inherited, has_symlinks ? *folder : real);
    }
}

static bool take_needs_of_file(struct search *search, const char *path, struct pt_error *err)
{
    struct pt_arena *arena = search->arena;
    pt_auto(fd) int fd = open(path, O_RDONLY | O_CLOEXEC); /* the scan reports a failure */
    const struct pt_elf_facts *facts = fd < 0 ? NULL : pt_elf_read_outline(arena, fd);
    if (!facts)
        return true;
    pt_strings folders = pt_own_search_folders(arena, path, facts);
    /* Unlike a RUNPATH, an RPATH also serves the libraries that the file brings in. */
    if (!facts->runpath.text)
        inherit(search, &folders);
    pt_each(folder, &search->inherited)
        pt_strings_add(arena, &folders, *folder);
    pt_each(name, &facts->needed) {
        if (pt_is_anchored_path(*name)) {
            pt_strings copies = pt_copies_by_path(arena, path, facts, *name);
            if (!take_files(search, &copies, err))
                return false;
            continue;
        }
        /* A relative path starts at the current folder: the project's, or a searched one. */
        if (strchr(*name, '/') &&
            !take_file(search, pt_path_join(arena, search->project->root->source, *name), err))
            return false;
        /* Which folder comes first depends on who loads the file. */
        pt_each(folder, &folders) {
            pt_strings copies = pt_copies_in_folder(arena, *folder, *name);
            if (!take_files(search, &copies, err))
                return false;
        }
    }
    return true;
}

/* `pip install .` and `make install` leave files in the env that link to the project's build/. */
static bool may_be_built_here(const struct pt_file *file)
{
    return file->source && file->root && file->root->kind != PT_ROOT_BASE_PYTHON &&
           (!pt_package_is_published(file->package) || file->package->editable);
}

/*
 * The verdict sees only what travels, and would take a library that stays behind for one that the
 * laptop lacks too. What is taken joins the end of the list, and so is looked at too.
 */
static bool search_all_files_once(struct search *search, struct pt_error *err)
{
    const struct pt_env *env = search->project->env;
    for (size_t i = 0; i < env->files.count; i++) {
        const struct pt_file *file = env->files.items[i];
        if (!may_be_built_here(file))
            continue;
        bool is_code = is_library(file->source);
        if (file->entry.type == PT_ENTRY_SYMLINK && is_code &&
            !take_file(search, file->source, err))
            return false;
        if (file->entry.type == PT_ENTRY_FILE && (is_code || file->entry.mode & 0100) &&
            !take_needs_of_file(search, file->source, err))
            return false;
    }
    return true;
}

static bool take_libraries(struct search *search, struct pt_error *err)
{
    const pt_strings callers = pt_library_path_folders(search->arena, getenv("LD_LIBRARY_PATH"));
    inherit(search, &callers);
    /*
     * A library may come before the file whose RPATH serves it. Who loads whom is not known yet, so
     * any RPATH counts for any file.
     */
    size_t known;
    do {
        known = search->inherited.count;
        if (!search_all_files_once(search, err))
            return false;
    } while (search->inherited.count > known);
    return true;
}

bool pt_project_take_needs(struct pt_project *project, const pt_site_paths *site_paths,
                           struct pt_error *err)
{
    if (!project->root)
        return true;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct search search = { .project = project, .arena = arena };
    pt_each(site_path, site_paths)
        if (!take_site_path(&search, site_path, err))
            return false;
    if (!take_built_files(&search, err) || !take_libraries(&search, err))
        return false;
    pt_project_observe_losses(project, &search.modules);
    return true;
}
