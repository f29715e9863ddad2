/* The libraries that travel: a root for each folder that they come from. */
#include "plan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct pt_root *pt_vendored_root(const struct pt_relink *relink, const char *folder)
{
    const char *real = relink->taken.count ? pt_real_path(relink->arena, folder) : NULL;
    pt_each(root, &relink->env->roots) {
        if ((*root)->kind == PT_ROOT_VENDORED && pt_equal((*root)->source, real))
            return *root;
    }
    return NULL;
}

/* "vendored-mpich" for /opt/mpich/lib. */
static const char *root_name(struct pt_arena *arena, const char *folder)
{
    if (pt_is_system_folder(folder))
        return "system";
    if (pt_equal(pt_path_name(folder), "lib") || pt_equal(pt_path_name(folder), "lib64"))
        folder = pt_path_parent(arena, folder);
    return pt_format(arena, "vendored-%s", pt_path_name(folder));
}

static bool hash_file(const char *path, struct pt_digest *digest, struct pt_error *err)
{
    pt_auto(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return pt_fail_errno(err, "opening %s", path);
    return pt_sha256_fd(fd, digest, err) || pt_wrap(err, "reading %s", path);
}

/* A process loads one library of a name, so which one it got would hang on the order of imports. */
static bool check_same(const struct pt_taken_library *taken, const struct pt_taken_library *other,
                       struct pt_error *err)
{
    struct pt_digest first, second;
    if (pt_equal(taken->real_path, other->real_path))
        return true;
    if (!hash_file(taken->real_path, &first, err) || !hash_file(other->real_path, &second, err))
        return false;
    if (pt_digest_equal(&first, &second))
        return true;
    pt_error_set(err, PT_FAILED, "two different libraries are both %s: %s for %s, and %s for %s",
                 taken->name, taken->laptop_path, taken->needed_by->entry.path, other->laptop_path,
                 other->needed_by->entry.path);
    return pt_hint(err, "Rebuild both against one of them, leave one file out with --exclude, or "
                        "use the cluster's library with --provided.");
}

/* A library that is needed under two names must still be loaded only once. */
static struct pt_file *put_library(struct pt_relink *relink, struct pt_taken_library *library,
                                   const char *folder, struct pt_error *err)
{
    struct pt_arena *arena = relink->arena;
    struct pt_root *root = pt_vendored_root(relink, folder);
    if (!root)
        root = pt_env_add_root(relink->env, PT_ROOT_VENDORED, root_name(arena, folder), folder);
    library->place = root->place;
    const char *path = pt_path_join(arena, root->place, library->name);
    pt_each(earlier, &relink->taken) {
        struct pt_file *file = (*earlier)->file;
        if (pt_equal((*earlier)->real_path, library->real_path)) {
            pt_env_put_symlink(relink->env, path,
                               pt_path_relative(arena, root->place, file->entry.path))
                ->root = root;
            return file;
        }
    }
    return pt_env_put_file(relink->env, root, path, library->real_path, err);
}

struct pt_taken_library *pt_take_library(struct pt_relink *relink, const char *name,
                                         const char *laptop_path, const struct pt_file *needed_by,
                                         struct pt_error *err)
{
    struct pt_arena *arena = relink->arena;
    const char *folder = pt_real_path(arena, pt_path_parent(arena, laptop_path));
    const char *real_path = pt_real_path(arena, laptop_path);
    if (!folder || !real_path) {
        pt_error_set_errno(err, "reading %s", laptop_path);
        return NULL;
    }
    struct pt_taken_library *library = pt_new(arena, struct pt_taken_library);
    *library = (struct pt_taken_library){ .name = name,
                                          .laptop_path = pt_path_join(arena, folder,
                                                                      pt_path_name(laptop_path)),
                                          .real_path = real_path,
                                          .needed_by = needed_by };
    struct pt_taken_library *earlier = pt_table_get(&relink->taken_by_name, name);
    if (earlier)
        return check_same(earlier, library, err) ? earlier : NULL;
    library->file = put_library(relink, library, folder, err);
    if (!library->file)
        return NULL;
    pt_table_put(arena, &relink->taken_by_name, name, library);
    pt_push(arena, &relink->taken, library);
    return library;
}
