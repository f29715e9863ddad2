#include "destination.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "disk_space.h"
#include "kept.h"
#include "ptpack/bundle/tree.h"
#include "ptpack/format/layout.h"
#include "ptpack/tree/generations.h"
#include "ptpack/tree/share.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "publish.h"

/* A stage inside the destination is named as if it were for this. */
static const char inner_name[] = "contents";

static const char *inside(const struct pt_destination *destination, const char *name)
{
    return pt_path_join(destination->arena, destination->real_path, name);
}

/* A plain tar -x leaves no trailer, and may have been extracted over the user's own files. */
static bool is_our_tree(const struct pt_destination *destination)
{
    return pt_tree_has_trailer(destination->real_path);
}

static bool not_empty(const struct pt_destination *destination, struct pt_error *err)
{
    pt_error_set(err, PT_FAILED, "%s is not empty", destination->path);
    if (is_our_tree(destination))
        return pt_hint(err,
                       "It holds an unpacked env; add -f to replace it, or use ptunpack update.");
    return pt_hint(err, "Name a new or empty folder; -f replaces only what ptunpack made.");
}

/* What new files in a folder inherit: its group if it is setgid, and its default ACL. */
static struct pt_digest inherited_attributes(const char *folder)
{
    struct {
        uint32_t group;
        char acl[4096];
    } inherited = { .group = UINT32_MAX };
    struct stat status;
    if (stat(folder, &status) == 0 && (status.st_mode & S_ISGID))
        inherited.group = status.st_gid;
    getxattr(folder, "system.posix_acl_default", inherited.acl, sizeof inherited.acl);
    return pt_sha256(&inherited, sizeof inherited);
}

static bool can_be_renamed_over(const struct pt_destination *destination)
{
    struct pt_arena *arena = destination->arena;
    const char *path = destination->real_path, *parent = pt_path_parent(arena, path);
    struct stat status;
    if (access(parent, W_OK) < 0 || stat(path, &status) < 0 || status.st_uid != geteuid() ||
        pt_equal(path, pt_real_path(arena, ".")) || pt_is_mount_point(AT_FDCWD, path))
        return false;
    struct pt_digest own = inherited_attributes(path), parents = inherited_attributes(parent);
    return pt_digest_equal(&own, &parents);
}

/* A run that was killed while replacing the tree may not have finished with the old one. */
static void finish_replacing(void *context, const char *stage)
{
    const struct pt_destination *destination = context;
    const char *kept = pt_kept_of_stage(destination->arena, stage);
    if (kept)
        pt_kept_prune(kept, destination->real_path);
}

static bool check_destination(struct pt_destination *destination, bool force, struct pt_error *err)
{
    struct stat status;
    if (lstat(destination->path, &status) < 0)
        return errno == ENOENT || pt_fail_errno(err, "%s", destination->path);
    /* Replacing the current generation would pull it from under its jobs. */
    if (S_ISLNK(status.st_mode) &&
        pt_generation_number(pt_generation_resolve(destination->arena, destination->path))) {
        pt_error_set(err, PT_FAILED, "%s is an env with generations", destination->path);
        return pt_hint(err, "Give it the next one: ptunpack update BUNDLE %s",
                       pt_shell_quote(destination->arena, destination->path));
    }
    destination->real_path = pt_real_path(destination->arena, destination->path);
    if (!destination->real_path || !pt_is_folder(destination->real_path))
        return pt_fail(err, PT_FAILED, "%s exists and is not a folder", destination->path);
    if (access(destination->real_path, R_OK | W_OK | X_OK) < 0)
        return pt_fail_errno(err, "cannot write in %s", destination->path);

    pt_stage_sweep_with(inside(destination, inner_name), finish_replacing, destination);
    pt_strings names;
    if (!pt_read_folder(destination->arena, AT_FDCWD, destination->real_path, &names, err))
        return false;
    pt_each(name, &names)
        destination->is_replaced |= !pt_name_stays(*name);
    if (destination->is_replaced && !(force && is_our_tree(destination)))
        return not_empty(destination, err);
    destination->is_filled_in_place =
        (names.count && !destination->is_replaced) || !can_be_renamed_over(destination);
    return true;
}

struct pt_destination *pt_destination_new(struct pt_arena *arena, const char *path, bool force,
                                          struct pt_error *err)
{
    struct pt_destination *destination = pt_new(arena, struct pt_destination);
    *destination = (struct pt_destination){ .arena = arena, .tree = -1 };
    destination->path = destination->real_path = pt_absolute_path(arena, path);
    /* Even a run that is about to be refused clears what a killed one left. */
    pt_stage_sweep_with(pt_real_path(arena, path) ?: destination->path, finish_replacing,
                        destination);
    return check_destination(destination, force, err) ? destination : NULL;
}

static bool make_parents(struct pt_destination *destination, struct pt_error *err)
{
    const char *parent = pt_path_parent(destination->arena, destination->real_path);
    for (const char *folder = parent; access(folder, F_OK) < 0 && errno == ENOENT;
         folder = pt_path_parent(destination->arena, folder))
        destination->made_parent = folder;
    return pt_make_folders(parent, 0777, err);
}

bool pt_destination_stage(struct pt_destination *destination, const struct pt_header *header,
                          bool must_execute, struct pt_error *err)
{
    if (!make_parents(destination, err))
        return false;
    destination->stage = pt_stage_begin(
        destination->is_filled_in_place ? inside(destination, inner_name) : destination->real_path,
        err);
    if (!destination->stage)
        return false;
    /* The stage is private; the tree in it is made as the destination would be, and inherits. */
    const char *tree = pt_path_join(destination->arena, pt_stage_path(destination->stage), "new");
    destination->tree_path = tree;
    if (mkdir(tree, 0777) == 0)
        destination->tree = open(tree, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (destination->tree < 0)
        return pt_fail_errno(err, "creating %s", destination->path);
    return pt_check_disk_space(destination->tree, header, must_execute, err) ||
           pt_wrap(err, "%s", destination->path);
}

static const char *create_kept_folder(const struct pt_destination *destination,
                                      struct pt_error *err)
{
    struct pt_arena *arena = destination->arena;
    const char *stage = pt_stage_path(destination->stage);
    const char *name = destination->is_filled_in_place
                           ? PT_KEPT_FOLDER
                           : pt_format(arena, "%.200s.kept", pt_path_name(destination->real_path));
    return pt_kept_create(arena, pt_path_join(arena, pt_path_parent(arena, stage), name), stage,
                          err);
}

bool pt_destination_publish(struct pt_destination *destination, struct pt_error *err)
{
    if (syncfs(destination->tree) < 0) {
        if (errno != ENOSYS)
            return pt_fail_errno(err, "flushing %s", destination->path);
        sync(); /* before Linux 2.6.39 */
    }
    if (!pt_not_interrupted(err))
        return false;
    const char *kept = destination->is_replaced ? create_kept_folder(destination, err) : NULL;
    if (destination->is_replaced && !kept)
        return false;
    const struct pt_publication publication = {
        .tree = destination->tree_path,
        .folder = destination->real_path,
        .stage = pt_stage_path(destination->stage),
        .kept = kept,
    };
    bool published = destination->is_filled_in_place ? pt_publish_in_place(&publication, err)
                                                     : pt_publish(&publication, err);
    if (kept && published)
        pt_kept_prune(kept, destination->path);
    if (published)
        return true;
    if (kept && rmdir(kept) < 0 && errno != ENOENT)
        pt_warn("files of %s are left in %s", destination->path, kept);
    if (err->errnum == ENOTEMPTY || err->errnum == EEXIST)
        return not_empty(destination, err);
    return pt_wrap(err, "%s", destination->path);
}

bool pt_destination_share(const struct pt_destination *destination, struct pt_error *err)
{
    const char *top = destination->made_parent ?: destination->real_path;
    return pt_share_folders(destination->real_path, top, err);
}

void pt_destination_drop(struct pt_destination **destination)
{
    struct pt_destination *dropped = *destination;
    if (!dropped)
        return;
    pt_fd_drop(&dropped->tree);
    pt_stage_drop(&dropped->stage);
    /* They are empty only if nothing was published. */
    if (dropped->made_parent) {
        const char *folder = pt_path_parent(dropped->arena, dropped->real_path);
        while (pt_path_below(folder, dropped->made_parent) && rmdir(folder) == 0)
            folder = pt_path_parent(dropped->arena, folder);
    }
    *destination = NULL;
}
