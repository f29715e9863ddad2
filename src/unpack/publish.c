#include "publish.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

bool pt_publish(const struct pt_publication *publication, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *tree = publication->tree, *folder = publication->folder;
    const char *old = pt_path_join(arena, publication->stage, "old");
    struct stat status;
    if (stat(folder, &status) == 0)
        chmod(tree, status.st_mode & 07777);
    if (publication->replaces) {
        if (renameat2(AT_FDCWD, tree, AT_FDCWD, folder, RENAME_EXCHANGE) == 0)
            return true;
        if (rename(folder, old) < 0) /* NFS and old kernels cannot exchange */
            return pt_fail_errno(err, "replacing it");
    }
    if (rename(tree, folder) == 0)
        return true;
    pt_error_set_errno(err, "creating it");
    if (publication->replaces)
        rename(old, folder);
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
        chmod(from, status.st_mode | S_IWUSR) < 0 || rename(from, to) < 0)
        return false;
    chmod(to, status.st_mode);
    return true;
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
    const char *folder = publication->folder, *old = pt_path_join(arena, publication->stage, "old");
    pt_strings present, leaving = { 0 }, coming;
    if (!pt_make_folders(old, 0700, err) ||
        !pt_read_folder(arena, AT_FDCWD, folder, &present, err) ||
        !pt_read_folder(arena, AT_FDCWD, publication->tree, &coming, err))
        return false;
    pt_each(name, &present)
        if (!pt_equal(*name, pt_path_name(publication->stage)))
            pt_push(arena, &leaving, *name);
    if (leaving.count && !publication->replaces) {
        errno = ENOTEMPTY;
        return pt_fail_errno(err, "filling it");
    }

    /*
     * We may be killed between any two moves. bin/ leaves first and comes last, so that half a tree
     * never looks usable. .ptpack/ leaves last and comes first, so that -f knows the rest for ours.
     */
    leaving = reorder(arena, &leaving, "bin", PT_META_FOLDER);
    coming = reorder(arena, &coming, PT_META_FOLDER, "bin");
    move_list moves = { 0 };
    add_moves(arena, &moves, &leaving, folder, old);
    add_moves(arena, &moves, &coming, publication->tree, folder);
    return move_all_or_none(&moves, err);
}
