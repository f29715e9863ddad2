#include "conversion.h"

#include <stdio.h>
#include <unistd.h>

#include "ptpack/format/layout.h"
#include "ptpack/relocate/temp_name.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "switch.h"

bool pt_conversion_check(const char *env, bool *is_tree, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings names;
    if (!pt_is_folder(env))
        return pt_fail(err, PT_FAILED, "%s exists and is not a folder", env);
    if (pt_is_mount_point(AT_FDCWD, env)) {
        pt_error_set(err, PT_FAILED, "%s is a mount point, so it cannot become a symlink", env);
        return pt_hint(err, "Keep the env in a folder inside it.");
    }
    if (!pt_read_folder(arena, AT_FDCWD, env, &names, err))
        return false;
    *is_tree = pt_strings_contain(&names, PT_META_FOLDER);
    if (*is_tree || !names.count)
        return true;
    pt_error_set(err, PT_FAILED, "%s is not empty, and is no env that ptunpack unpacked", env);
    return pt_hint(err, "Name such an env, or a new path.");
}

/* The tree lies one folder deeper now, so ../data needs the target that its copy has got. */
static void repoint_links(const struct pt_tree *tree, const char *env, const pt_strings *paths)
{
    pt_each(path, paths) {
        pt_auto(arena) struct pt_arena *arena = pt_arena_new();
        const char *old = pt_read_link(arena, tree->fd, *path);
        if (!old || *old == '/')
            continue;
        const char *target = pt_read_link(arena, AT_FDCWD, pt_path_join(arena, env, *path));
        const char *temp = pt_temp_name_beside(arena, *path, 0);
        if (target && !pt_equal(old, target) &&
            (symlinkat(target, tree->fd, temp) < 0 ||
             renameat(tree->fd, temp, tree->fd, *path) < 0))
            pt_warn("%s/%s should now lead to %s", tree->path, *path, target);
    }
}

void pt_conversion_finish(const struct pt_generations *generations,
                          const struct pt_generation *converted, const struct pt_previous *previous)
{
    pt_warn("%s was a plain tree, and is now %s: jobs that were started from it get the new "
            "generation's files from now on",
            generations->env, converted->path);
    pt_generation_touch(converted->path);
    if (!previous->tree)
        return;
    const char *prefix = previous->state.current.prefix;
    if (prefix && !pt_equal(pt_real_path(previous->tree->arena, prefix),
                            pt_real_path(previous->tree->arena, generations->env)))
        pt_warn("it was relocated for %s, where it no longer works: each generation is relocated "
                "for its own path",
                prefix);
    struct pt_tree moved = *previous->tree;
    moved.path = converted->path;
    repoint_links(&moved, generations->env, &previous->migrated.files);
    struct pt_error err;
    if (!pt_relocate_generation(&moved, &err))
        pt_warn("it will be relocated on a rollback: %s", err.message);
}
