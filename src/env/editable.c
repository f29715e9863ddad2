#include "editable.h"

#include <string.h>

#include "aliases.h"
#include "ptpack/format/project.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "walk.h"

#define LARGE_TREE 1000000000

static bool fail_gone(const struct pt_env *env, const struct pt_site_path *site_path,
                      struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    const char *name = pt_path_name(site_path->file->entry.path);
    if (site_path->package)
        name = site_path->package->name;
    else if (pt_ends_with(name, ".egg-link"))
        name = pt_memdup(arena, name, strlen(name) - strlen(".egg-link"));
    pt_error_set(err, PT_FAILED, "the source tree of the editable install %s is gone: %s", name,
                 site_path->path);
    return pt_hint(err, "Put it back, uninstall the package, or pack without it: --exclude %s",
                   pt_shell_quote(arena, site_path->file->entry.path));
}

static void observe_left_behind(struct pt_env *env, const struct pt_site_path *site_path,
                                bool is_gone)
{
    struct pt_arena *arena = env->arena;
    const char *message = pt_format(arena, "names %s, which %s", site_path->path,
                                    is_gone ? "is gone" : "holds too much else to travel");
    struct pt_observation *observation =
        pt_env_observe(env, "path-left-behind", site_path->file, message);
    if (is_gone)
        observation->cause =
            site_path->package && !site_path->package->editable ? "shipped" : "gone";
}

/* The real paths of the trees that no root holds yet, outer ones first. */
static bool find_trees(struct pt_env *env, const pt_site_paths *site_paths, pt_strings *trees,
                       struct pt_error *err)
{
    struct pt_table seen = { 0 };
    pt_each(site_path, site_paths) {
        bool is_duplicate = pt_table_get(&seen, site_path->path) != NULL;
        pt_table_put(env->arena, &seen, site_path->path, site_path);
        const char *place = pt_env_place_of(env, site_path->path);
        if (place && !pt_path_below(place, PT_PROJECT_PLACE))
            continue;
        const char *tree = pt_real_path(env->arena, site_path->tree);
        bool is_gone = !tree || !pt_real_path(env->arena, site_path->path);
        if (place && !is_gone)
            continue;
        if (!tree && site_path->is_required)
            return fail_gone(env, site_path, err);
        if (tree && !is_gone && !pt_is_shared_folder(tree))
            pt_push(env->arena, trees, tree);
        else if (!is_duplicate)
            observe_left_behind(env, site_path, is_gone);
    }
    pt_strings_sort(trees);
    return true;
}

/* Files in site-packages may reach the tree through symlinks, and its own files may do the same. */
static void add_names(struct pt_env *env, const struct pt_site_path *site_path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *real = pt_real_path(arena, site_path->path);
    if (!real || pt_equal(real, site_path->path))
        return;
    for (const char *name = site_path->path; !pt_equal(name, "/");
         name = pt_path_parent(arena, name)) {
        const char *folder = pt_real_path(arena, name);
        struct pt_root *root = folder ? pt_env_root_at(env, folder) : NULL;
        if (root && root->kind == PT_ROOT_EDITABLE && root->old_prefixes.count &&
            pt_path_below(real, folder))
            pt_add_alias(env, root, name);
    }
}

static bool take_tree(struct pt_env *env, struct pt_filters *filters, const char *tree,
                      struct pt_error *err)
{
    struct pt_root *root = pt_env_add_root(env, PT_ROOT_EDITABLE, pt_path_name(tree), tree);
    pt_add_own_names(env, root);
    struct pt_env_walk walk = {
        root, tree, root->place, filters, .skip_git = true, .skip_envs = true
    };
    return pt_env_walk(env, &walk, err);
}

/* pip clones `-e git+URL` into the env itself, and --add may have brought a tree already. */
static void clean_included_trees(struct pt_env *env, struct pt_filters *filters,
                                 const pt_site_paths *site_paths, struct pt_table *included)
{
    pt_env_sort_files(env); /* which makes it cheap to drop a folder */
    pt_each(site_path, site_paths) {
        const char *place = pt_env_place_of(env, site_path->tree);
        if (!place || !site_path->package || !site_path->package->editable ||
            strstr(place, "site-packages"))
            continue;
        pt_table_put(env->arena, included, place, place);
        struct pt_file *git = pt_env_find(env, pt_path_join(env->arena, place, ".git"));
        if (git && git->root && !pt_filters_ask_for(filters, git))
            pt_env_drop(env, git);
    }
}

static int compare_inner_first(const void *a, const void *b)
{
    return strcmp(((const struct pt_site_path *)b)->tree, ((const struct pt_site_path *)a)->tree);
}

static void give_owners(struct pt_env *env, pt_site_paths *site_paths)
{
    pt_sort(site_paths, compare_inner_first);
    pt_each(site_path, site_paths) {
        const char *place = pt_env_place_of(env, site_path->tree);
        if (place && *place && site_path->package && site_path->package->editable)
            pt_dists_own_tree(env, place, site_path->package);
    }
}

bool pt_take_editables(struct pt_env *env, struct pt_filters *filters, pt_site_paths *site_paths,
                       struct pt_table *included, struct pt_error *err)
{
    pt_strings trees = { 0 };
    if (!find_trees(env, site_paths, &trees, err))
        return false;
    clean_included_trees(env, filters, site_paths, included);
    pt_each(tree, &trees)
        if (!pt_env_place_of(env, *tree) && !take_tree(env, filters, *tree, err))
            return false;
    pt_each(site_path, site_paths)
        add_names(env, site_path);
    give_owners(env, site_paths);
    return true;
}

void pt_warn_of_large_editables(struct pt_env *env)
{
    pt_each(root, &env->roots) {
        if ((*root)->kind != PT_ROOT_EDITABLE || !(*root)->old_prefixes.count)
            continue;
        uint64_t size = 0;
        struct pt_file_range files = pt_env_files_in(env, (*root)->place);
        pt_each(file, &files)
            size += (*file)->entry.size;
        if (size >= LARGE_TREE)
            pt_warn("the %s %s holds %s; leave out what is not needed with --exclude "
                    "'FOLDER/*'",
                    *root == pt_project_root(&env->roots) ? "project" : "editable tree",
                    (*root)->source, pt_human_size(env->arena, size));
    }
}
