#include "repack.h"

#include <string.h>

#include "aliases.h"
#include "conda.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "walk.h"

static struct pt_root *restore_root(struct pt_env *env, const struct pt_root *earlier)
{
    const char *source = pt_path_join(env->arena, env->prefix, earlier->place);
    if (!pt_path_is_plain(earlier->place) || !pt_equal(pt_real_path(env->arena, source), source))
        return NULL;
    struct pt_root *root = pt_new(env->arena, struct pt_root);
    *root = (struct pt_root){ earlier->kind, source, .place = earlier->place };
    pt_push(env->arena, &env->roots, root);
    return root;
}

/* The tree may have been moved since it was last relocated. */
static void add_state_names(struct pt_env *env)
{
    struct pt_arena *arena = env->arena;
    const char *text =
        pt_read_text(arena, AT_FDCWD, pt_path_join(arena, env->prefix, PT_STATE_PATH));
    struct pt_error ignored; /* the survey reads the state too, and reports */
    pt_auto(json) json_t *json =
        text ? pt_json_parse(text, strlen(text), PT_DAMAGED, &ignored) : NULL;
    struct pt_placement placement = { 0 };
    if (json && pt_placement_from_json(arena, json, &placement, &ignored) && placement.prefix)
        pt_add_alias(env, env->top.root, placement.prefix);
}

static bool read_manifest(struct pt_env *env, struct pt_error *err)
{
    const char *path = pt_path_join(env->arena, env->prefix, PT_MANIFEST_PATH);
    pt_auto(buffer) struct pt_buffer text = { 0 };
    struct pt_manifest *manifest = pt_new(env->arena, struct pt_manifest);
    if (!pt_read_file(AT_FDCWD, path, PT_MANIFEST_LIMIT, &text, err))
        return false;
    if (!pt_manifest_read(env->arena, text.bytes, text.size, manifest, err))
        return pt_wrap(err, "%s", path);
    env->unpacked_from = manifest;
    return true;
}

bool pt_read_earlier(struct pt_env *env, struct pt_error *err)
{
    const char *folder = pt_path_join(env->arena, env->prefix, PT_META_FOLDER);
    pt_strings names = pt_list_folder(env->arena, AT_FDCWD, folder);
    if (!names.count)
        return true;
    if (!read_manifest(env, err))
        return pt_hint(err, "Unpack the env again, and pack that copy.");
    pt_each(name, &names)
        if (!pt_equal(*name, pt_path_name(PT_ROOTS_FOLDER)))
            pt_push(env->arena, &env->left_out, pt_path_join(env->arena, folder, *name));
    pt_each(root, &env->unpacked_from->roots)
        if (pt_path_below((*root)->place, PT_ROOTS_FOLDER))
            restore_root(env, *root);
    add_state_names(env);
    return true;
}

/* What --add brought lies among the env's own files, and has been walked with them. */
static void restore_added(struct pt_env *env, const struct pt_root *earlier)
{
    struct pt_root *root = restore_root(env, earlier);
    pt_each(file, &env->files)
        if (root && !(*file)->package && pt_path_below((*file)->entry.path, root->place))
            (*file)->root = root;
}

static bool take_root(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                      struct pt_error *err)
{
    if (root->kind == PT_ROOT_BASE_PYTHON && pt_is_conda_env(env->arena, root->source))
        return pt_conda_take(env, filters, root, false, err);
    struct pt_walk walk = { root, root->source, root->place, .filters = filters };
    return pt_walk(env, &walk, err);
}

bool pt_take_earlier_roots(struct pt_env *env, struct pt_filters *filters, struct pt_error *err)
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
