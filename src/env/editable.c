#include "editable.h"

#include <string.h>

#include "aliases.h"
#include "pointers.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "secrets.h"
#include "walk.h"

#define LARGE_TREE 1000000000

static bool fail_gone(const struct pt_env *env, const struct pt_pointer *pointer,
                      struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    const char *name = pt_path_name(pointer->file->entry.path);
    if (pointer->package)
        name = pointer->package->name;
    else if (pt_ends_with(name, ".egg-link"))
        name = pt_memdup(arena, name, strlen(name) - strlen(".egg-link"));
    pt_error_set(err, PT_FAILED, "the source tree of the editable install %s is gone: %s", name,
                 pointer->path);
    return pt_hint(err, "Put it back, uninstall the package, or pack without it: --exclude %s",
                   pt_shell_quote(arena, pointer->file->entry.path));
}

static bool is_named_by(const pt_pointers *pointers, const struct pt_pointer *end)
{
    for (const struct pt_pointer *pointer = pointers->items; pointer < end; pointer++)
        if (pt_equal(pointer->path, end->path))
            return true;
    return false;
}

static void observe_left_behind(struct pt_env *env, const struct pt_pointer *pointer, bool is_gone)
{
    struct pt_arena *arena = env->arena;
    const char *message = pt_format(arena, "names %s, which %s", pointer->path,
                                    is_gone ? "is gone" : "holds too much else to travel");
    /* Packages ship .pth files that name the machine they were built on. */
    bool is_shipped = is_gone && pointer->package && !pointer->package->editable;
    struct pt_finding *finding =
        pt_env_observe(env, "path-left-behind", is_shipped ? PT_SEVERITY_NOTE : PT_SEVERITY_WARNING,
                       pointer->file, message);
    finding->remedy = is_gone ? "Put it back, or remove what names it"
                              : "Move the modules into a folder of their own, and name that there";
}

/* The real paths of the trees that no root holds yet, outer ones first. */
static bool find_trees(struct pt_env *env, const pt_pointers *pointers, pt_strings *trees,
                       struct pt_error *err)
{
    pt_each(pointer, pointers) {
        if (pt_env_place_of(env, pointer->path))
            continue;
        const char *tree = pt_real_path(env->arena, pointer->tree);
        bool is_gone = !tree || !pt_real_path(env->arena, pointer->path);
        if (!tree && pointer->is_vital)
            return fail_gone(env, pointer, err);
        if (tree && !is_gone && !pt_is_shared_folder(tree))
            pt_strings_add(env->arena, trees, tree);
        else if (!is_named_by(pointers, pointer))
            observe_left_behind(env, pointer, is_gone);
    }
    pt_strings_sort(trees);
    return true;
}

/* Pointers may reach the tree through symlinks, and its own files may do the same. */
static void add_names(struct pt_env *env, struct pt_root *root, const pt_pointers *pointers)
{
    pt_add_own_names(env, root);
    pt_each(pointer, pointers) {
        const char *real = pt_real_path(env->arena, pointer->path);
        if (!real || !pt_path_below(real, root->source))
            continue;
        for (const char *name = pointer->path; !pt_equal(name, "/");
             name = pt_path_parent(env->arena, name))
            if (pt_equal(pt_real_path(env->arena, name), root->source))
                pt_add_alias(env, root, name);
    }
}

static void warn_if_large(struct pt_env *env, const struct pt_root *root, size_t first_file)
{
    uint64_t size = 0;
    for (size_t i = first_file; i < env->files.count; i++)
        size += env->files.items[i]->entry.size;
    if (size >= LARGE_TREE)
        pt_warn("the editable tree %s holds %s; leave out what is not needed with --exclude "
                "'FOLDER/*'",
                root->source, pt_human_size(env->arena, size));
}

static bool take_tree(struct pt_env *env, struct pt_filters *filters, const char *tree,
                      const pt_pointers *pointers, struct pt_error *err)
{
    struct pt_root *root = pt_env_add_root(env, PT_ROOT_EDITABLE, pt_path_name(tree), tree);
    add_names(env, root, pointers);
    struct pt_walk walk = {
        root, tree, root->place, filters, .leaves_git = true, .leaves_envs = true
    };
    size_t first_file = env->files.count;
    if (!pt_walk(env, &walk, err))
        return false;
    warn_if_large(env, root, first_file);
    pt_warn_of_secrets(env, root->place);
    return true;
}

/* pip clones `-e git+URL` into the env itself, and --add may have brought a tree already. */
static void tidy_held_tree(struct pt_env *env, struct pt_filters *filters, const char *place)
{
    struct pt_file *git = pt_env_find(env, pt_path_join(env->arena, place, ".git"));
    if (git && git->root && !pt_filters_ask_for(filters, git))
        pt_env_drop(env, git);
    pt_warn_of_secrets(env, place);
}

static void tidy_held_trees(struct pt_env *env, struct pt_filters *filters,
                            const pt_pointers *pointers)
{
    pt_strings places = { 0 };
    pt_each(pointer, pointers) {
        const char *place = pt_env_place_of(env, pointer->tree);
        if (place && pointer->package && pointer->package->editable &&
            !strstr(place, "site-packages"))
            pt_strings_add(env->arena, &places, place);
    }
    pt_strings_sort(&places);
    for (size_t i = 0, outer = 0; i < places.count; i++)
        if (i == 0 || !pt_path_below(places.items[i], places.items[outer]))
            tidy_held_tree(env, filters, places.items[outer = i]);
}

static int compare_inner_first(const void *a, const void *b)
{
    return strcmp(((const struct pt_pointer *)b)->tree, ((const struct pt_pointer *)a)->tree);
}

static void give_owners(struct pt_env *env, pt_pointers *pointers)
{
    pt_sort(pointers, compare_inner_first);
    pt_each(pointer, pointers) {
        const char *place = pt_env_place_of(env, pointer->tree);
        if (place && *place && pointer->package && pointer->package->editable)
            pt_dists_own_tree(env, place, pointer->package);
    }
}

bool pt_take_editables(struct pt_env *env, struct pt_filters *filters, struct pt_dists *dists,
                       struct pt_error *err)
{
    pt_pointers pointers = pt_find_pointers(env, dists);
    pt_strings trees = { 0 };
    if (!find_trees(env, &pointers, &trees, err))
        return false;
    tidy_held_trees(env, filters, &pointers);
    pt_each(tree, &trees)
        if (!pt_env_place_of(env, *tree) && !take_tree(env, filters, *tree, &pointers, err))
            return false;
    give_owners(env, &pointers);
    return true;
}
