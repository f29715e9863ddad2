#include "publish.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

bool pt_name_stays(const char *name)
{
    return pt_starts_with(name, PT_KEPT_FOLDER) || pt_equal(name, "lost+found");
}

bool pt_publish(const struct pt_publication *publication, struct pt_error *err)
{
    const char *tree = publication->tree, *folder = publication->folder, *kept = publication->kept;
    struct stat status;
    if (stat(folder, &status) == 0)
        chmod(tree, status.st_mode & 07777);
    if (kept) {
        /* The old tree must never lie in the stage, which a later run would sweep away. */
        if (rename(tree, kept) < 0)
            return pt_fail_errno(err, "replacing it");
        if (renameat2(AT_FDCWD, kept, AT_FDCWD, folder, RENAME_EXCHANGE) == 0)
            return true;
        /* NFS and old kernels cannot exchange. */
        if (rename(kept, tree) < 0 || rename(folder, kept) < 0)
            return pt_fail_errno(err, "replacing it");
    }
    if (rename(tree, folder) == 0)
        return true;
    pt_error_set_errno(err, "creating it");
    if (kept)
        rename(kept, folder);
    return false;
}

struct move {
    const char *from;
    const char *to;
};

typedef PT_VEC(struct move) move_list;

/* A folder must be writable to change its parent. */
static bool move_path(const char *from, const char *to)
{
    struct stat status;
    if (rename(from, to) == 0)
        return true;
    if (errno != EACCES || lstat(from, &status) < 0 || !S_ISDIR(status.st_mode) ||
        chmod(from, status.st_mode | S_IWUSR) < 0)
        return false;
    bool moved = rename(from, to) == 0;
    int saved = errno;
    chmod(moved ? to : from, status.st_mode);
    errno = saved;
    return moved;
}

/* A mount point cannot be renamed, nor another user's folder given a new parent. */
static bool can_move(const char *path)
{
    struct stat status;
    if (pt_is_mount_point(AT_FDCWD, path))
        return false;
    return lstat(path, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid == geteuid() ||
           access(path, W_OK) == 0;
}

/* A copy of the names, with `first` at its start and `last` at its end if they are among them. */
static pt_strings reorder(struct pt_arena *arena, const pt_strings *names, const char *first,
                          const char *last)
{
    pt_strings ordered = { 0 };
    if (pt_strings_contain(names, first))
        pt_push(arena, &ordered, first);
    pt_each(name, names)
        if (!pt_equal(*name, first) && !pt_equal(*name, last))
            pt_push(arena, &ordered, *name);
    if (pt_strings_contain(names, last))
        pt_push(arena, &ordered, last);
    return ordered;
}

static void add_moves(struct pt_arena *arena, move_list *moves, const pt_strings *names,
                      const char *from, const char *to)
{
    pt_each(name, names)
        pt_push(arena, moves,
                (struct move){ pt_path_join(arena, from, *name), pt_path_join(arena, to, *name) });
}

static bool move_all_or_none(const move_list *moves, struct pt_error *err)
{
    for (size_t done = 0; done < moves->count; done++) {
        if (move_path(moves->items[done].from, moves->items[done].to))
            continue;
        pt_error_set_errno(err, "moving %s", pt_path_name(moves->items[done].to));
        for (; done > 0; done--)
            move_path(moves->items[done - 1].to, moves->items[done - 1].from);
        return false;
    }
    return true;
}

bool pt_publish_in_place(const struct pt_publication *publication, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *folder = publication->folder, *kept = publication->kept;
    pt_strings present, coming, leaving = { 0 }, stuck = { 0 };
    if (!pt_read_folder(arena, AT_FDCWD, folder, &present, err) ||
        !pt_read_folder(arena, AT_FDCWD, publication->tree, &coming, err))
        return false;
    pt_each(name, &present) {
        bool clashes = pt_strings_contain(&coming, *name);
        if (pt_equal(*name, pt_path_name(publication->stage)) ||
            (kept && pt_equal(*name, pt_path_name(kept))) || (pt_name_stays(*name) && !clashes))
            continue;
        if (!kept) {
            errno = ENOTEMPTY;
            return pt_fail_errno(err, "filling it");
        }
        const char *path = pt_path_join(arena, folder, *name);
        if (can_move(path))
            pt_push(arena, &leaving, *name);
        else if (!clashes)
            pt_push(arena, &stuck, path);
        else
            return pt_fail(err, PT_FAILED,
                           "cannot replace %s: it is a mount point, or another user's", *name);
    }

    /*
     * We may be killed between any two moves. bin/ leaves first and comes last, so that half a tree
     * never looks usable. .ptpack/ leaves last and comes first, so that -f knows the rest for ours.
     */
    leaving = reorder(arena, &leaving, "bin", PT_META_FOLDER);
    coming = reorder(arena, &coming, PT_META_FOLDER, "bin");
    move_list moves = { 0 };
    add_moves(arena, &moves, &leaving, folder, kept);
    add_moves(arena, &moves, &coming, publication->tree, folder);
    if (!move_all_or_none(&moves, err))
        return false;
    pt_warn_of_each("kept where it is, as it is a mount point or another user's", &stuck);
    return true;
}
