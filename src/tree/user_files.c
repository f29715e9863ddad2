#include "ptpack/tree/user_files.h"

#include <sys/stat.h>

#include "ptpack/tree/changes.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static bool hash_file(const char *path, struct pt_digest *digest)
{
    pt_auto(fd) int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct pt_error ignored;
    return fd >= 0 && pt_sha256_fd(fd, digest, &ignored);
}

static bool has_copy(const struct pt_tree *tree, const char *other, const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *own = pt_path_join(arena, tree->path, path);
    const char *copy = pt_path_join(arena, other, path);
    struct stat left, right;
    if (lstat(own, &left) < 0 || lstat(copy, &right) < 0)
        return false;
    if (left.st_dev == right.st_dev && left.st_ino == right.st_ino)
        return true;
    if (S_ISLNK(left.st_mode) && S_ISLNK(right.st_mode))
        return pt_equal(pt_read_link(arena, AT_FDCWD, own), pt_read_link(arena, AT_FDCWD, copy));
    struct pt_digest own_digest, copy_digest;
    return S_ISREG(left.st_mode) && S_ISREG(right.st_mode) && hash_file(own, &own_digest) &&
           hash_file(copy, &copy_digest) && pt_digest_equal(&own_digest, &copy_digest);
}

bool pt_files_only_in(const struct pt_tree *tree, const pt_strings *others, pt_strings *paths,
                      struct pt_error *err)
{
    *paths = (pt_strings){ 0 };
    pt_tree_changes changes;
    if (!pt_find_changes(tree, tree->fd, &changes, err))
        return pt_wrap(err, "%s", tree->path);
    pt_each(change, &changes) {
        if (change->kind == PT_CHANGE_NONE || change->kind == PT_CHANGE_GENERATED ||
            (change->is_folder && change->kind != PT_CHANGE_UNKNOWN))
            continue;
        bool is_elsewhere = false;
        pt_each(other, others)
            is_elsewhere = is_elsewhere || has_copy(tree, *other, change->path);
        if (!is_elsewhere)
            pt_push(tree->arena, paths, change->path);
    }
    return true;
}
