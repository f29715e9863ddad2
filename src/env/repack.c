#include "repack.h"

#include "aliases.h"
#include "conda.h"
#include "ptpack/bundle/tree.h"
#include "ptpack/format/layout.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "walk.h"

static struct pt_root *restore_root(struct pt_env *env, const struct pt_root *packed)
{
    const char *source = pt_path_join(env->arena, env->prefix, packed->place);
    if (!pt_path_is_plain(packed->place) || !pt_equal(pt_real_path(env->arena, source), source))
        return NULL;
    struct pt_root *root = pt_new(env->arena, struct pt_root);
    *root = (struct pt_root){ packed->kind, source, .place = packed->place };
    pt_env_put_root(env, root);
    return root;
}

static void leave_kept_folders(struct pt_env *env)
{
    pt_strings names = pt_list_folder(env->arena, AT_FDCWD, env->prefix);
    pt_each(name, &names) {
        if (!pt_starts_with(*name, PT_KEPT_FOLDER))
            continue;
        const char *path = pt_path_join(env->arena, env->prefix, *name);
        pt_note("leaving out %s: it is what ptunpack -f kept of an earlier env", path);
        pt_env_exclude_path(env, path);
    }
}

bool pt_repack_read_metadata(struct pt_env *env, struct pt_error *err)
{
    const char *folder = pt_path_join(env->arena, env->prefix, PT_META_FOLDER);
    pt_strings names = pt_list_folder(env->arena, AT_FDCWD, folder);
    if (!names.count)
        return true;
    pt_auto(tree) struct pt_tree *tree = pt_tree_open_folder(env->arena, env->prefix, err);
    if (!tree || !pt_tree_read_manifest_unverified(tree, err))
        return pt_hint(err, "Unpack the env again, and pack that copy.");
    env->unpacked_from = &tree->manifest;
    pt_each(name, &names)
        if (!pt_equal(*name, pt_path_name(PT_ROOTS_FOLDER)))
            pt_env_exclude_path(env, pt_path_join(env->arena, folder, *name));
    leave_kept_folders(env);
    pt_each(root, &env->unpacked_from->roots)
        if (pt_path_below((*root)->place, PT_ROOTS_FOLDER))
            restore_root(env, *root);

    /* The tree may have been moved since it was last relocated. */
    struct pt_state state;
    struct pt_error ignored; /* only packing needs the state, and that reports the failure */
    if (pt_tree_read_state(tree, &state, &ignored) && state.current.prefix)
        pt_add_alias(env, env->top.root, state.current.prefix);
    return true;
}

/* What --add brought lies among the env's own files, and has been walked with them. */
static void restore_added(struct pt_env *env, const struct pt_root *packed)
{
    struct pt_root *root = restore_root(env, packed);
    if (!root)
        return;
    struct pt_file *top = pt_env_find(env, root->place);
    if (top && !top->package)
        top->root = root;
    struct pt_file_range within = pt_env_files_in(env, root->place);
    pt_each(file, &within)
        if (!(*file)->package)
            (*file)->root = root;
}

static bool take_root(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                      struct pt_error *err)
{
    if (root->kind == PT_ROOT_BASE_PYTHON && pt_is_conda_env(env->arena, root->source))
        return pt_conda_take(env, filters, root, NULL, err);
    struct pt_env_walk walk = { root, root->source, root->place, .filters = filters };
    return pt_env_walk(env, &walk, err);
}

bool pt_repack_take_roots(struct pt_env *env, struct pt_filters *filters, struct pt_error *err)
{
    if (!env->unpacked_from)
        return true;
    for (size_t i = 1; i < env->roots.count; i++)
        if (!take_root(env, filters, env->roots.items[i], err))
            return false;
    pt_each(root, &env->unpacked_from->roots)
        if (!pt_path_below((*root)->place, PT_ROOTS_FOLDER))
            restore_added(env, *root);
    return true;
}
