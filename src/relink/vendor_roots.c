/* The libraries that travel: a root for each folder that they come from. */
#include "plan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct pt_root *pt_vendored_root(const struct pt_relink *relink, const char *folder)
{
    const char *real = relink->vendored.count ? pt_real_path(relink->arena, folder) : NULL;
    pt_each(root, &relink->env->roots) {
        if ((*root)->kind == PT_ROOT_VENDORED && pt_equal((*root)->source, real))
            return *root;
    }
    return NULL;
}

/* "vendored-mpich" for /opt/mpich/lib. */
static const char *root_name(struct pt_arena *arena, const struct pt_vendored_library *library)
{
    const char *folder = library->folder;
    if (library->is_from_glibc_root || pt_is_default_folder(arena, folder))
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
static bool check_same(const struct pt_vendored_library *listed,
                       const struct pt_vendored_library *other, struct pt_error *err)
{
    struct pt_digest first, second;
    if (pt_equal(listed->real_path, other->real_path))
        return true;
    if (!hash_file(listed->real_path, &first, err) || !hash_file(other->real_path, &second, err))
        return false;
    if (pt_digest_equal(&first, &second))
        return true;
    pt_error_set(err, PT_FAILED, "two different libraries are both %s: %s for %s, and %s for %s",
                 listed->name, listed->laptop_path, listed->needed_by, other->laptop_path,
                 other->needed_by);
    return pt_hint(err, "Rebuild both against one of them, leave one file out with --exclude, or "
                        "use the cluster's library with --provided.");
}

struct pt_vendored_library *pt_vendor_library(struct pt_relink *relink, const char *name,
                                              const char *laptop_path, const char *needed_by,
                                              struct pt_error *err)
{
    struct pt_arena *arena = relink->arena;
    bool is_overlaid = pt_system_is_overlaid(relink->laptop, laptop_path);
    const struct pt_system *system = is_overlaid ? relink->laptop->overlay : relink->laptop;
    const char *folder =
        pt_real_path(arena, pt_system_path(system, pt_path_parent(arena, laptop_path)));
    const char *real_path = pt_real_path(arena, pt_system_path(system, laptop_path));
    if (!folder || !real_path) {
        pt_error_set_errno(err, "reading %s", laptop_path);
        return NULL;
    }
    struct pt_vendored_library *library = pt_new(arena, struct pt_vendored_library);
    *library = (struct pt_vendored_library){
        .name = name,
        .folder = folder,
        .laptop_path = pt_path_join(arena, folder, pt_path_name(laptop_path)),
        .real_path = real_path,
        .needed_by = needed_by,
        .is_from_glibc_root = is_overlaid,
    };
    struct pt_vendored_library *listed = pt_table_get(&relink->vendored_by_name, name);
    if (listed)
        return check_same(listed, library, err) ? listed : NULL;
    pt_table_put(arena, &relink->vendored_by_name, name, library);
    pt_push(arena, &relink->vendored, library);
    return library;
}

bool pt_put_libraries(struct pt_relink *relink, struct pt_error *err)
{
    struct pt_arena *arena = relink->arena;
    struct pt_table files_by_real_path = { 0 };
    pt_each(each, &relink->vendored) {
        struct pt_vendored_library *library = *each;
        struct pt_root *root = pt_vendored_root(relink, library->folder);
        if (!root)
            root = pt_env_add_root(relink->env, PT_ROOT_VENDORED, root_name(arena, library),
                                   library->folder);
        library->place = root->place;
        const char *path = pt_path_join(arena, root->place, library->name);

        /* A library that is needed under two names must still be loaded only once. */
        library->file = pt_table_get(&files_by_real_path, library->real_path);
        if (library->file) {
            const char *target = pt_path_relative(arena, root->place, library->file->entry.path);
            pt_env_put_symlink(relink->env, path, target)->root = root;
            continue;
        }
        library->file = pt_env_put_file(relink->env, root, path, library->real_path, err);
        if (!library->file)
            return false;
        pt_table_put(arena, &files_by_real_path, library->real_path, library->file);
    }
    return true;
}
